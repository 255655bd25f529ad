"""Timings on the command line, with the daemon running."""

from tests.benchmarks.speed.clock import format_ms, measure_median_ms

COMMANDS = ("--help", "status", "pair", "overview", "cards", "imports", "forgotten")
ACCOUNT_COMMANDS = (
    *("audience beach", "group Bea", "backlog", "drafts", "misfiled", "audit", "view-as", "clusters"),
    *("search beach", "links", "exclusions", "plans list", "profile"),
)


def benchmark_commands(session):
    """Yield (row, cell) with the median of up to three runs of each command."""
    for command in (*COMMANDS, *ACCOUNT_COMMANDS):
        arguments = command.split() + ([] if command in COMMANDS else ["--account", session.account])
        elapsed_ms = measure_median_ms(lambda words: session.run_command(*words), [arguments] * 3, 0.3)
        yield f"`whosees {command}`", format_ms(elapsed_ms)
