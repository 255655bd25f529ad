import click

from whosees.cli.output import format_count, format_record_counts, json_option, print_json, print_line


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show what is stored, where, and whether the daemon runs.

    \b
    For example:
      whosees status --json
    """
    from msgspec.structs import asdict

    from whosees.cli.connection import connect_service
    from whosees.desktop.client import Client
    from whosees.models.registry import IMAGE_MODEL, TEXT_MODEL, describe_missing_model
    from whosees.system.home import Home
    from whosees_schema.base import Empty
    from whosees_schema.daemon import STATUS

    home = Home.from_environment()
    with connect_service() as service:
        status = service.call(STATUS, Empty())
        url = service.pairing.url if isinstance(service, Client) else None
    if as_json:
        print_json({**asdict(status), "daemon": url})
        return
    why_file = "WHOSEES_HOME is set" if home.root else "no keyring could be used"
    key = "in the keyring" if status.key_in == "keyring" else f"in the file {home.key_file}, since {why_file}"
    print_line(f"whosees {status.version}")
    print_line(f"Daemon: {f'running at {url}' if url else 'not running'}")
    print_line(f"Store:  {status.store} (encrypted)")
    print_line(f"Key:    {key}")
    for label, model, is_installed in (
        ("Words: ", TEXT_MODEL, status.has_model),
        ("Images:", IMAGE_MODEL, status.has_image_model),
    ):
        missing_notice = describe_missing_model(model, home.models)
        print_line(f"{label} {f'The {model.title} is installed.' if is_installed else missing_notice}")
    if status.pending_image_count:
        print_line(f"        {format_count(status.pending_image_count, 'image')} still to be analysed.")
    for account in status.accounts:
        print_line(
            f"{account.account}: {format_record_counts(account.friends, account.groups, account.photos)}"
        )
    if not status.accounts:
        print_line("Nothing is stored yet.")
