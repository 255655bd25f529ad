import click

from whosees.cli.output import account_option, json_option, print_json, print_line, resolve_account

MAX_LISTED_TAGS = 8


@click.command("clusters")
@account_option
@json_option
def command(account: str | None, as_json: bool) -> None:
    """Show your tags in clusters of like meaning, the most sensitive first.

    Example: whosees clusters --account hub.example/ada
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.profile import CLUSTERS, ClustersRequest

    with connect_service() as service:
        response = service.call(CLUSTERS, ClustersRequest(resolve_account(service, account)))
    if as_json:
        print_json(response)
        return
    for cluster in response.clusters:
        tags = ", ".join(cluster.tags[:MAX_LISTED_TAGS]) + (
            ", …" if len(cluster.tags) > MAX_LISTED_TAGS else ""
        )
        print_line(f"{cluster.sensitivity:4.1f}  {cluster.centre} ({cluster.audience}): {tags}")
    if not response.clusters:
        print_line("No photo with tags and a known audience is stored yet.")
