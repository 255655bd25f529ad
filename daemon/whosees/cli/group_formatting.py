"""Formats group suggestions for the terminal."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from whosees_schema.groups import RankedGroup

limit_option = click.option(
    "--limit", type=click.IntRange(1, 100_000), default=10, show_default=True, help="Entries to show."
)


def format_group_probability(group: RankedGroup) -> str:
    """Return the name and probability of `group`, such as "Family (91%)"."""
    return f"{group.name} ({group.probability:.0%})"


def format_group_reasons(group: RankedGroup) -> str:
    """Return the name, probability and reasons of `group` on one line."""
    return (
        f"{format_group_probability(group)}: {'; '.join(group.reasons)}"
        if group.reasons
        else format_group_probability(group)
    )
