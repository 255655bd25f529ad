import click

from whosees.cli.output import format_record_counts, json_option, print_json, print_line
from whosees.errors import NotFoundError


@click.command("imports")
@click.option("--undo", "undo_id", metavar="ID", help="Take this import back. `last` is the newest.")
@json_option
def command(undo_id: str | None, as_json: bool) -> None:
    """List past imports, or undo one.

    Undoing keeps what pages and other imports have shown, and your exclusions.

    Example: whosees imports --undo last
    """
    from msgspec.structs import astuple

    from whosees.cli.connection import connect_service
    from whosees_schema.base import Empty
    from whosees_schema.imports import LIST_IMPORTS, UNDO_IMPORT, UndoImportRequest

    with connect_service() as service:
        response = service.call(LIST_IMPORTS, Empty())
        if undo_id == "last" and not response.imports:
            raise NotFoundError("no_such_import", "There is no import to undo.")
        if undo_id is not None:
            undone = service.call(
                UNDO_IMPORT, UndoImportRequest(response.imports[0].id if undo_id == "last" else undo_id)
            )
            if as_json:
                print_json(undone)
            else:
                print_line(f"Undid the import {undone.id} into {', '.join(undone.accounts)}.")
            return
    if as_json:
        print_json(response)
        return
    for entry in response.imports:
        added = format_record_counts(*astuple(entry.added))
        print_line(
            f"{entry.id}  {entry.at.astimezone():%Y-%m-%d %H:%M}  {', '.join(entry.accounts)}: added {added}"
        )
    if not response.imports:
        print_line("There is no import to undo.")
