"""The audience half of `whosees evaluate`, as text."""

from whosees.cli.output import format_count
from whosees_schema.audience_evaluation import EvaluateAudiencesResponse


def format_audience_report(response: EvaluateAudiencesResponse) -> list[str]:
    """Return the lines of a table with one row for each method in `response`."""
    if response.note:
        return [f"Audiences: {response.note}"]
    return [
        f"Audiences of your last {format_count(response.photos, 'photo')}, "
        "each suggested from those before it (%):",
        f"  {'':20}{'exact':>8}{'too wide':>10}{'too narrow':>12}{'hit rate':>10}",
        *(
            f"  {score.method:20}{score.exact:8.1f}{score.over_shared:10.1f}"
            f"{score.under_shared:12.1f}{score.hit_rate:10.1f}"
            for score in response.scores
        ),
    ]
