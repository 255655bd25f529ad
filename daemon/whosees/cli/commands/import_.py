import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from whosees.cli.output import format_count, format_record_counts, json_option, print_json, print_line

if TYPE_CHECKING:
    from whosees.cli.connection import Service
    from whosees.importers.export_parser import ParsedExport
    from whosees.importers.sources import Source
    from whosees.service.imports.writer import ImportWriter
    from whosees_schema.imports import ImportReport

MAX_LISTED_GROUPS = 30


@click.command("import")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--account", metavar="ID", help="Store it under this account.")
@click.option(
    "--newer", is_flag=True, help="Where the export differs from what is stored, believe the export."
)
@click.option("--dry-run", is_flag=True, help="Say what it holds and where it would go. Store nothing.")
@json_option
def command(paths: tuple[Path, ...], account: str | None, newer: bool, dry_run: bool, as_json: bool) -> None:
    """Learn from a site's data export, or read back `whosees export`.

    PATH is a file, folder or archive from a site, or an address book as vCard or CSV. Give all parts of one
    export together. `whosees imports --undo last` takes it back.

    \b
      whosees import archive.zip following_accounts.csv lists.csv
      whosees import facebook-export/ --account facebook.com/100001234
    """
    from tqdm import tqdm

    from whosees.cli.connection import connect_service
    from whosees.importers.export_parser import parse_export
    from whosees.importers.sources import iter_sources
    from whosees.service.imports.writer import ImportWriter
    from whosees_schema.base import MAX_ID_CHARS, Empty
    from whosees_schema.imports import IMPORT_END
    from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT

    if account is not None and (account in ("", GLOBAL_SETTINGS_ACCOUNT) or len(account) > MAX_ID_CHARS):
        raise click.BadParameter("That cannot be an account's id.", param_hint="--account")
    sources = [source for path in paths for source in iter_sources(path)]
    size = sum(source.size for source in sources)
    # `disable=None` shows a bar only on a terminal.
    with tqdm(desc="Reading", total=size, unit="B", unit_scale=True, leave=False, disable=None) as bar:
        export = parse_export(sources, bar.update)
    with connect_service() as service:
        writer = ImportWriter(service.call, export, account, newer, may_lag=True)
        if not dry_run:
            with tqdm(desc="Storing", total=writer.total, unit=" records", leave=False, disable=None) as bar:
                for count in writer:
                    bar.update(count)
                service.call(IMPORT_END, Empty())
            _store_media(service, writer, export, sources)
    if as_json:
        print_json(writer.report)
    else:
        _print_report(writer.report)


def _store_media(service: Service, writer: ImportWriter, export: ParsedExport, sources: list[Source]) -> None:
    """Queue the image files of `export`. While the queue is full, wait for the daemon or analyse images."""
    from tqdm import tqdm

    from whosees.cli.connection import InProcessService
    from whosees.importers.media import iter_media_files
    from whosees.service.images.backlog import analyze_image_batch
    from whosees.service.imports.media_writer import RETRY_INTERVAL_SECONDS, MediaWriter
    from whosees.service.steps import run_steps

    media_writer = MediaWriter(service.call, writer, len(export.media))
    files = iter_media_files(sources, export.media)
    for file in tqdm(files, "Pictures", len(export.media), unit=" pictures", leave=False, disable=None):
        while not media_writer.add_media_file(file):
            if isinstance(service, InProcessService):
                run_steps(service.store, analyze_image_batch(service.store))
            else:
                time.sleep(RETRY_INTERVAL_SECONDS)
        if media_writer.is_stopped:
            break
    media_writer.finish_report()


def _print_report(report: ImportReport) -> None:
    from msgspec.structs import astuple

    if not report.accounts:
        print_line("The export holds no friends, groups or photos.")
    for imported in report.accounts:
        print_line(f"{imported.account}: read {format_record_counts(*astuple(imported.read))}.")
        for group in imported.groups[:MAX_LISTED_GROUPS]:
            print_line(f"  {group.name}: {format_count(group.members, 'member')}")
        if unlisted_count := len(imported.groups[MAX_LISTED_GROUPS:]):
            print_line(f"  and {format_count(unlisted_count, 'more group')}")
        if report.import_id:
            print_line(f"New or changed: {format_record_counts(*astuple(imported.changed))}.")
        if imported.kept:
            print_line(
                f"Kept {format_count(imported.kept, 'stored record')} "
                "that the export contradicts (see --newer)."
            )
    if report.image_count:
        print_line(f"Read {format_count(report.image_count, 'picture')}.")
    for title, counts in (("Skipped", report.skipped), ("Not understood", report.not_understood)):
        if counts:
            print_line(f"{title}:")
        for reason, count in counts.items():
            print_line(f"  {reason}: {count:,}")
    for note in report.notes:
        print_line(note)
    if report.import_id:
        print_line(f"To take it back: whosees imports --undo {report.import_id}")
    elif report.accounts:
        print_line("Nothing was stored.")
