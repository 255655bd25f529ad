import click

from whosees.cli.output import json_option, print_json, print_line


@click.command("thumbnails")
@click.argument("state", type=click.Choice(["on", "off"]), required=False)
@json_option
def command(state: str | None, as_json: bool) -> None:
    """Show or set whether a small picture of each photo is kept. `off` erases the stored ones.

    Suggestions and search work the same without them.

    Example: whosees thumbnails off
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.profile import CHANGE_PROFILE, ChangeProfileRequest

    with connect_service() as service:
        request = ChangeProfileRequest(thumbnails=None if state is None else state == "on")
        should_store_thumbnails = service.call(CHANGE_PROFILE, request).thumbnails
    if as_json:
        print_json({"thumbnails": should_store_thumbnails})
    else:
        print_line(
            "Thumbnails are kept." if should_store_thumbnails else "Thumbnails are off, and none is stored."
        )
