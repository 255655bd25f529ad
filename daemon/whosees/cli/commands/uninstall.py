import sys

import click

from whosees.cli.output import json_option, print_json, print_line


@click.command("uninstall")
@click.option("--erase-data/--keep-data", "erase", default=None, help="Answer now, in place of being asked.")
@json_option
def command(erase: bool | None, as_json: bool) -> None:
    """Undo `whosees setup`, and ask whether to erase your data.

    \b
    Where it cannot ask, it keeps the data. For example:
      whosees uninstall --erase-data
    """
    from whosees.desktop.uninstall import delete_data, remove_setup
    from whosees.system.home import Home

    home = Home.from_environment()
    if erase is None:
        prompt = f"Also erase all that whosees has learned ({home.store_file}) and its key?"
        erase = home.store_file.exists() and sys.stdin.isatty() and click.confirm(prompt, err=True)
    remove_setup(home)
    if erase:
        delete_data(home)
    if as_json:
        print_json({"erased": erase})
        return
    print_line("The daemon is stopped, and will not be started again.")
    if erase:
        print_line("Your data and its key are erased. Backups that you made yourself are not.")
    elif home.store_file.exists():
        print_line(f"Your data is kept in {home.store_file}. `whosees uninstall --erase-data` erases it.")
    print_line("Last, remove the extension from your browsers, and whosees with the tool that installed it.")
