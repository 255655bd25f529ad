"""The entry point: loads commands, and translates errors into a message and an exit code."""

import gc
import importlib
import io
import os
import pkgutil
import sys
from contextlib import redirect_stdout
from typing import Any

import click

from whosees.cli import commands
from whosees.cli.output import print_line
from whosees.errors import BadInputError, NotFoundError, UnavailableError, WhoseesError, translate_os_error

EXIT_CODES: dict[type[WhoseesError], int] = {BadInputError: 2, UnavailableError: 3, NotFoundError: 4}


class LazyCommandGroup(click.Group):
    """Imports a command's module on first use. `import` is a keyword, so its module is `import_`."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        if sys.platform == "win32":
            # Redirected streams default to the ANSI code page, which lacks most names and passphrases.
            for stream in (sys.stdin, sys.stdout, sys.stderr):
                if isinstance(stream, io.TextIOWrapper):
                    stream.reconfigure(encoding="utf-8", errors=stream.errors)
        return super().main(*arguments, **options)

    def _list_modules(self) -> dict[str, str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return {name.rstrip("_").replace("_", "-"): f"{commands.__name__}.{name}" for name in names}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._list_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._list_modules().get(cmd_name)
        return importlib.import_module(module).command if module else None

    def invoke(self, ctx: click.Context) -> Any:
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as failure:
            error: WhoseesError = translate_os_error(failure)
        except UnicodeEncodeError:
            error = BadInputError("invalid", "An argument is not valid text.")
        except WhoseesError as failure:
            error = failure
        if as_json:
            import json

            click.echo(json.dumps({"error": {"code": error.code, "message": error.message}}), err=True)
        else:
            # It may quote a file's contents, which must not be able to drive the terminal.
            with redirect_stdout(sys.stderr):
                print_line(f"Error: {error.message}")
        ctx.exit(
            next((code for error_class, code in EXIT_CODES.items() if isinstance(error, error_class)), 1)
        )


@click.group("whosees", cls=LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="whosees")
def main() -> None:
    """Suggests a group for each new friend and an audience for each photo. All stays on this computer.

    \b
    To begin, and to find out why something does not work:
      whosees setup
      whosees doctor

    Exit codes: 0 done, 1 other failure, 2 bad input, 3 something needed is unavailable, 4 not found.
    """
    # numpy and scipy each start a pool of threads, which our small products only wait for.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Records hold no cycles. By default the collector walks them all, again and again, while they load.
    # A longer wait for the middle generation would make one long pause of many short ones.
    gc.set_threshold(30_000, 1, 500)
