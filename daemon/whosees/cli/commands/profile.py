from typing import TYPE_CHECKING

import click

from whosees.cli.output import (
    account_option,
    format_count,
    json_option,
    print_json,
    print_line,
    resolve_account,
)
from whosees.errors import BadInputError, NotFoundError

if TYPE_CHECKING:
    from whosees_schema.profile import ProfileResponse

MAX_LISTED_TAGS = 12

operation_option = click.option(
    "--for",
    "operation",
    default="view",
    metavar="OPERATION",
    help="view (the default), comment, download, share, modify or delete.",
)


@click.group("profile", invoke_without_command=True)
@account_option
@json_option
@click.pass_context
def command(context: click.Context, account: str | None, as_json: bool) -> None:
    """Show or change your privacy profile: topics, rules and caution.

    \b
    With --account, it also shows which groups stand for each relationship. For example:
      whosees profile topic alcohol --sensitivity 9 --rule "Friends except Colleagues"
      whosees profile try 'Friends with school = "Art School"'
    """
    if context.invoked_subcommand:
        return
    from whosees.cli.connection import connect_service
    from whosees_schema.profile import PROFILE, TOPIC_TAGS, ProfileRequest

    with connect_service() as service:
        request = ProfileRequest(account and resolve_account(service, account))
        profile = service.call(PROFILE, request)
        if as_json:
            print_json(profile)
        else:
            _print_profile(profile, service.call(TOPIC_TAGS, request).topics)


def _print_profile(profile: ProfileResponse, topic_tags: dict[str, list[str]]) -> None:
    print_line("Topics, from 1 (harmless) to 10; * marks those that you set:")
    for entry in profile.topics:
        notes = [f"{operation}: {rule}" for operation, rule in entry.rules.items()]
        notes += [f"words: {', '.join(entry.words)}"] if entry.words else []
        mark = "*" if entry.rated else " "
        print_line(f"  {entry.name:16}{entry.sensitivity:4g}{mark}  {'; '.join(notes)}".rstrip())
        if tags := topic_tags.get(entry.name):
            overflow = f" and {len(tags) - MAX_LISTED_TAGS} more" if len(tags) > MAX_LISTED_TAGS else ""
            print_line(f"      covers your tags: {', '.join(tags[:MAX_LISTED_TAGS])}{overflow}")
    if profile.relationships:
        print_line("Relationships:")
    for relationship in profile.relationships:
        print_line(f"  {relationship.name:20}{relationship.label or '-'}")
    defaults = ", ".join(f"{policy} {operation}" for operation, policy in profile.default_policy.items())
    print_line(f"Caution: over-sharing counts {profile.caution:g} times as much as under-sharing.")
    print_line(f"Default policy: {defaults or 'not set'}")
    print_line(
        f"Cards: {len(profile.cards)} imported; the method `social` asks the nearest {profile.nearest_cards}."
    )
    print_line(f"WordNet measure: {profile.measure}")


@command.command("topic")
@click.argument("name")
@click.option("--sensitivity", type=click.FloatRange(1, 10), help="1 is harmless; 10 is for nobody else.")
@click.option("--word", "words", multiple=True, help="Add a word that belongs to the topic. May be repeated.")
@click.option(
    "--rule", metavar="EXPRESSION", help='Who may, such as "Family". An empty one removes the rule.'
)
@operation_option
@click.option("--remove", is_flag=True, help="Remove your topic, or reset a built-in one.")
def topic(
    name: str,
    sensitivity: float | None,
    words: tuple[str, ...],
    rule: str | None,
    operation: str,
    remove: bool,
) -> None:
    """Add, change or remove a topic. What you leave out stays."""
    from whosees.cli.connection import connect_service
    from whosees.cli.profile_changes import change_profile
    from whosees.text.normalization import normalize_text
    from whosees_schema.profile import PROFILE, ProfileRequest

    if not (remove or words or sensitivity or rule is not None):
        raise BadInputError("invalid", "Give --sensitivity, --word, --rule or --remove.")
    with connect_service() as service:
        if not remove:
            rules = {} if rule is None else {operation: rule or None}
            change = {"sensitivity": sensitivity, "add_words": words, "rules": rules}
            change_profile(service, topic_changes={name: change})
        elif any(
            topic.name == normalize_text(name) for topic in service.call(PROFILE, ProfileRequest()).topics
        ):
            change_profile(service, topics={name: None})
        else:
            raise NotFoundError("no_such_topic", f"There is no topic {name}.")
    print_line(f"{'Removed your settings for' if remove else 'Saved'} the topic {normalize_text(name)}.")


@command.command("set")
@click.option("--caution", type=float, help="How many times worse over-sharing is than under-sharing (4).")
@click.option("--default", type=click.Choice(["permit", "deny", "unset"]), help="Where nothing else says.")
@operation_option
@click.option("--nearest-cards", type=int, help="How many cards the method `social` asks (5).")
@click.option("--measure", help="pirro-seco (the default), resnik, lin or jiang-conrath.")
def set_options(default: str | None, operation: str, **values: object) -> None:
    """Set the caution, the default policy, or how APPGen's methods compare."""
    from whosees.cli.connection import connect_service
    from whosees.cli.profile_changes import change_profile

    if default is None and all(value is None for value in values.values()):
        raise BadInputError("invalid", "Give --caution, --default, --nearest-cards or --measure.")
    policy = {operation: None if default == "unset" else default} if default else {}
    with connect_service() as service:
        change_profile(service, default_policy=policy, **values)
    print_line("Saved.")


@command.command("relate")
@click.argument("relationship")
@click.argument("groups", nargs=-1)
@account_option
def map_relationship(relationship: str, groups: tuple[str, ...], account: str | None) -> None:
    """Say which GROUPS (names or ids) stand for a RELATIONSHIP. With none, their names decide again.

    Example: whosees profile relate "Best Friends" "Chess club"
    """
    from typing import get_args

    from whosees.cli.connection import connect_service
    from whosees.cli.profile_changes import change_profile
    from whosees_schema.settings import Relationship

    known = {name.lower(): name for name in get_args(Relationship)}
    if not (name := known.get(relationship.lower())):
        raise BadInputError("invalid", f"The relationships are {', '.join(known.values())}.")
    with connect_service() as service:
        profile = change_profile(
            service, account=resolve_account(service, account), relationships={name: list(groups) or None}
        )
    print_line(
        f"{name}: {next(entry.label for entry in profile.relationships if entry.name == name) or 'no group'}"
    )


@command.command("try")
@click.argument("expression")
@account_option
@json_option
def try_rule(expression: str, account: str | None, as_json: bool) -> None:
    """List the friends whom a rule lets in."""
    from whosees.cli.connection import connect_service
    from whosees_schema.profile import MATCH_RULE, MatchRuleRequest

    with connect_service() as service:
        match = service.call(MATCH_RULE, MatchRuleRequest(resolve_account(service, account), expression))
    if as_json:
        print_json(match)
        return
    for name in match.unknown:
        print_line(f"In this account, “{name}” is neither a group nor the name of exactly one friend.")
    for name in match.unknown_fields:
        print_line(f"No friend in this account has the field “{name}”.")
    print_line(f"{match.label} ({format_count(len(match.friends), 'known friend')})")
    for friend in match.friends:
        print_line(f"  {friend.name}")
