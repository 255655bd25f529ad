import shlex

import click

from whosees.cli.output import account_option, json_option, print_json, print_line, resolve_account
from whosees.cli.queries import resolve_friend_id


@click.command("exclusions")
@click.option("--add", metavar="FRIEND", multiple=True, help="Keep this friend out of every suggestion.")
@click.option("--remove", metavar="FRIEND", multiple=True, help="Stop excluding them, whatever you denied.")
@click.option("--reset", metavar="FRIEND", multiple=True, help="Let your photos and groups decide again.")
@account_option
@json_option
def command(
    add: tuple[str, ...], remove: tuple[str, ...], reset: tuple[str, ...], account: str | None, as_json: bool
) -> None:
    """List the people whom no suggested audience admits, or change who they are.

    \b
    FRIEND is a name or an id. The site itself is not touched. For example:
      whosees exclusions --add "Bea Okafor"
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.exclusions import CHANGE_EXCLUSION, LIST_EXCLUSIONS, ChangeExclusion, ListExclusions

    with connect_service() as service:
        account = resolve_account(service, account)
        response = service.call(LIST_EXCLUSIONS, ListExclusions(account))
        # A forgotten friend is listed by id, and no search finds them.
        listed_ids = {person.id for person in response.excluded}
        requests = [
            ChangeExclusion(
                account, name if name in listed_ids else resolve_friend_id(service, account, name), excluded
            )
            for names, excluded in ((reset, None), (remove, False), (add, True))
            for name in names
        ]
        for request in requests:
            response = service.call(CHANGE_EXCLUSION, request)
    if as_json:
        print_json(response)
        return
    for person in response.excluded:
        print_line(f"{person.name or '(no name)'} [{person.id}]: {person.reason}")
    if not response.excluded:
        print_line("Nobody is excluded.")
    for offer in response.offers:
        print_line(
            f"{offer.name} is excluded in {offer.excluded_in}, but not in {offer.account}. To exclude "
            "them there: whosees exclusions "
            f"--account {shlex.quote(offer.account)} --add {shlex.quote(offer.id)}"
        )
