from typing import Any

import click

from whosees.cli.output import (
    account_option,
    format_count,
    json_option,
    print_json,
    print_line,
    resolve_account,
)

GROUP_COLUMNS = {
    "first": "Right first",
    "top_three": "In top 3",
    "f1": "F1",
    "hit_rate": "Hit Rate",
    "accuracy": "Accuracy",
    "balanced_accuracy": "1 - BER",
}


@click.command("evaluate")
@account_option
@json_option
def command(account: str | None, as_json: bool) -> None:
    """Replay your own history, and show how each method would have done.

    Nothing is stored or changed. Hit Rate and Accuracy are as Xu and Sun define them.

    Example: whosees evaluate --account hub.example/ada
    """
    from whosees.cli.audience_report import format_audience_report
    from whosees.cli.connection import connect_service
    from whosees_schema.audience_evaluation import EVALUATE_AUDIENCES, EvaluateAudiencesRequest
    from whosees_schema.group_evaluation import EVALUATE_GROUPS, EvaluateGroupsRequest

    with connect_service() as service:
        account = resolve_account(service, account)
        groups = service.call(EVALUATE_GROUPS, EvaluateGroupsRequest(account))
        audiences = service.call(EVALUATE_AUDIENCES, EvaluateAudiencesRequest(account))
    if as_json:
        print_json({"groups": groups, "audiences": audiences})
        return
    if groups.friends:
        print_line(f"Groups, for {format_count(groups.friends, 'friend')} whose groups were hidden (%):")
        _print_table(groups.rows, GROUP_COLUMNS)
    else:
        print_line("Groups: too few friends are sorted to tell.")
    print_line("\n".join(["", *format_audience_report(audiences)]))


def _print_table(rows: list[Any], columns: dict[str, str]) -> None:
    print_line(f"  {'':20}" + "".join(f"{title:>13}" for title in columns.values()))
    for row in rows:
        print_line(f"  {row.method:20}" + "".join(f"{100 * getattr(row, field):13.1f}" for field in columns))
