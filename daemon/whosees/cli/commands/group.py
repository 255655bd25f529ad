import click

from whosees.cli.group_formatting import format_group_reasons, limit_option
from whosees.cli.output import account_option, json_option, print_json, print_line, resolve_account
from whosees.cli.queries import resolve_friend_id
from whosees.errors import BadInputError, NotFoundError


@click.command("group")
@click.argument("name", nargs=-1, required=True)
@click.option("--mutual", "mutuals", metavar="FRIEND", multiple=True, help="A friend whom they know too.")
@click.option("--field", "fields", metavar="NAME=VALUE", multiple=True, help="Such as school=Purdue.")
@click.option("--method", default="auto", help="auto, probability, odds, mutual-information or entropy.")
@limit_option
@account_option
@json_option
def command(
    name: tuple[str, ...],
    mutuals: tuple[str, ...],
    fields: tuple[str, ...],
    method: str,
    limit: int,
    account: str | None,
    as_json: bool,
) -> None:
    """Suggest groups for one friend. NAME is a name or an id, and may be someone new. Nothing is stored.

    Example: whosees group "Bea Okafor" --mutual Tam
    """
    import msgspec

    from whosees.cli.connection import connect_service
    from whosees.errors import describe_validation_error
    from whosees_schema.groups import SUGGEST_GROUPS, SuggestGroupsRequest

    full_name, attributes = " ".join(name), _parse_fields(fields)
    with connect_service() as service:
        account = resolve_account(service, account)
        try:
            friend: dict[str, object] = {"id": resolve_friend_id(service, account, full_name)}
        except NotFoundError:
            friend = {"id": full_name, "name": full_name}
        friend["attributes"] = attributes or None
        friend["mutuals"] = [resolve_friend_id(service, account, mutual) for mutual in mutuals] or None
        try:
            request = msgspec.convert(
                {"account": account, "friend": friend, "method": method}, SuggestGroupsRequest
            )
        except msgspec.ValidationError as error:
            raise BadInputError("invalid", describe_validation_error(error)) from None
        response = service.call(SUGGEST_GROUPS, request)
    if as_json:
        print_json(response)
        return
    if "name" in friend:
        print_line(f"{full_name} is not among the friends of {account}, so this is for someone new.")
    print_line(", ".join(group.name for group in response.groups if group.recommended) or "No group")
    for line in (*response.notes, *map(format_group_reasons, response.groups[:limit])):
        print_line(f"  {line}")


def _parse_fields(fields: tuple[str, ...]) -> dict[str, list[str]]:
    attributes: dict[str, list[str]] = {}
    for field in fields:
        name, _, value = map(str.strip, field.partition("="))
        if not (name and value):
            raise BadInputError("invalid", f"--field takes NAME=VALUE, not “{field}”.")
        attributes.setdefault(name, []).append(value)
    return attributes
