"""Times whosees through each interface, at each size, and prints the tables in docs/speed.md.

python -m tests.benchmarks.speed [--size usual] [--part dashboard] [--seed 1]

It needs Linux, the `bench` extra, and the models in WHOSEES_MODELS. If it is interrupted, it prints the rows
that it has.
"""

import os
import sys
import time
import traceback
from collections import defaultdict

import click

from tests.benchmarks.speed import browser, busy, commands, daemon, routes
from tests.benchmarks.speed.accounts import SIZES, generate_account
from tests.benchmarks.speed.session import start_session

# Each part's table heading and function. All use one daemon, in this order, so those that change the account
# come last. The first fits the models, and always runs.
PARTS = {
    "suggestions": ("Suggestions", daemon.benchmark_suggestions),
    "dashboard": ("Page: first / second visit", browser.benchmark_pages),
    "reads": ("Route: first / later", routes.benchmark_reads),
    "commands": ("Command", commands.benchmark_commands),
    "learning": ("Learning", daemon.benchmark_learning),
    "writes": ("Change", routes.benchmark_writes),
    "popups": ("Popup", browser.benchmark_popups),
    "busy": ("Long work: duration / slowest suggestion", busy.benchmark_long_work),
}
# The plain account shows what images and links cost, and runs only the parts in which they matter most.
PLAIN_PARTS = ("suggestions", "dashboard", "learning")


def print_table(heading, rows, sizes):
    """Print `rows`, which has the cells by row name and size, as a Markdown table with aligned columns."""
    sizes = [size for size in sizes if any(size in cells for cells in rows.values())]
    lines = [[heading, *(size.capitalize() for size in sizes)]]
    lines += [[row, *(cells.get(size, "–") for size in sizes)] for row, cells in rows.items()]
    first_width, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first_width, *("-" * (width - 1) + ":" for width in widths)])
    for name, *cells in lines:
        print("|", " | ".join([name.ljust(first_width), *map(str.rjust, cells, widths, strict=True)]), "|")
    print()


def print_progress(start_time, text):
    """Print `text` to stderr, with the seconds since `start_time` and the load average."""
    print(f"[{time.monotonic() - start_time:3.0f} s, load {os.getloadavg()[0]:.1f}] {text}", file=sys.stderr)


@click.command(help=__doc__)
@click.option("--size", "sizes", multiple=True, type=click.Choice(list(SIZES)), default=list(SIZES))
@click.option("--part", "parts", multiple=True, type=click.Choice(list(PARTS)), default=list(PARTS))
@click.option("--seed", default=7, show_default=True)
@click.option("--thorough", is_flag=True, help="Run the longest commands at ten times too.")
def main(sizes, parts, seed, thorough):
    tables, start_time = defaultdict(lambda: defaultdict(dict)), time.monotonic()
    failed_parts = []
    names = [name for name in PARTS if name in ("suggestions", *parts)]
    try:
        for size in sizes:
            synthetic = generate_account(size, seed)
            selected = [PARTS[name] for name in names if name in PLAIN_PARTS or not synthetic.is_plain]
            with start_session(synthetic, size == "ten times" and not thorough) as session:
                for heading, run_part in selected:
                    try:
                        for row, cell in run_part(session):
                            tables[heading][row][size] = cell
                            print_progress(start_time, f"{size}: {row}: {cell}")
                    except Exception:
                        traceback.print_exc()
                        failed_parts.append(f"{size}: {heading}")
    finally:
        for heading, rows in tables.items():
            print_table(heading, rows, sizes)
    if failed_parts:
        raise click.ClickException(f"These parts failed, so their rows are incomplete: {failed_parts}")


main()
