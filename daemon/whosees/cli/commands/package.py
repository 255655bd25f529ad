from pathlib import Path

import click

from whosees.cli.output import json_option, print_json, print_line


@click.command("package")
@click.argument(
    "output_directory", metavar="[FOLDER]", type=click.Path(file_okay=False, path_type=Path), default="dist"
)
@json_option
def command(output_directory: Path, as_json: bool) -> None:
    """Build the extension's zip files for both browsers' stores.

    \b
    FOLDER is dist unless you name another:
      whosees package build/stores
    """
    from whosees.desktop.packages import STORES, build_package

    built = {store: str(build_package(store, output_directory)) for store in STORES}
    if as_json:
        print_json(built)
    else:
        print_line("\n".join(built.values()))
