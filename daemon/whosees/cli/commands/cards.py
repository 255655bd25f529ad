from pathlib import Path

import click

from whosees.cli.output import format_count, json_option, print_json, print_line
from whosees.errors import BadInputError, NotFoundError

MAX_CARD_BYTES = 2**20


@click.group("cards", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List, make and import profile cards, to learn from friends with like views.

    \b
    A card holds topic sensitivities and the tags that its owner picked. For example:
      whosees cards make beach wedding > my-card.json
      whosees cards add bea.json
    """
    if context.invoked_subcommand:
        return
    from whosees.cli.connection import connect_service
    from whosees_schema.profile import PROFILE, ProfileRequest

    with connect_service() as service:
        cards = service.call(PROFILE, ProfileRequest()).cards
    if as_json:
        print_json(cards)
        return
    for card in sorted(cards, key=lambda card: -card.similarity):
        print_line(f"{card.name}: {format_count(card.tags, 'tag')}, similarity {card.similarity:.2f}")
    if not cards:
        print_line("No cards are imported.")


@command.command("make")
@click.argument("tags", nargs=-1)
def make_card(tags: tuple[str, ...]) -> None:
    """Print your card, with the sensitivity of these TAGS. What you see is all that it holds."""
    import msgspec

    from whosees.cli.connection import connect_service
    from whosees_schema.profile import MAKE_CARD, CardRequest

    with connect_service() as service:
        click.echo(msgspec.json.format(msgspec.json.encode(service.call(MAKE_CARD, CardRequest(list(tags))))))


@command.command("add")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", help="What to call it. By default, the name of the file.")
def add_card(file: Path, name: str | None) -> None:
    """Import a friend's card. It replaces one of the same name."""
    import json

    import msgspec

    from whosees.cli.connection import connect_service
    from whosees.cli.profile_changes import change_profile
    from whosees_schema.settings import Card

    if file.stat().st_size > MAX_CARD_BYTES:
        raise BadInputError("not_a_card", f"{file} is over 1 MB, too large to be a profile card.")
    try:
        card = msgspec.convert(json.loads(file.read_bytes()), Card)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise BadInputError("not_a_card", f"{file} is not a profile card: {error}") from None
    with connect_service() as service:
        change_profile(service, cards={name or file.stem: card})
    print_line(f"Imported the card {name or file.stem}, with {format_count(len(card.tags), 'tag')}.")


@command.command("remove")
@click.argument("name")
def remove_card(name: str) -> None:
    """Erase an imported card."""
    from whosees.cli.connection import connect_service
    from whosees.cli.profile_changes import change_profile
    from whosees_schema.profile import PROFILE, ProfileRequest

    with connect_service() as service:
        if all(card.name != name for card in service.call(PROFILE, ProfileRequest()).cards):
            raise NotFoundError("no_such_card", f"There is no card {name}. `whosees cards` lists them.")
        change_profile(service, cards={name: None})
    print_line(f"Removed the card {name}.")
