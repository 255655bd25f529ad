from typing import BinaryIO

import click

from whosees.cli.output import account_option, json_option, print_json, print_line, resolve_account
from whosees.errors import BadInputError


@click.command("audience")
@click.argument("tags", nargs=-1)
@click.option("--text", help="The caption.")
@click.option(
    "--file",
    "files",
    type=click.File("rb"),
    multiple=True,
    help="An image, for what it shows and its metadata. Repeat it for images that are posted together.",
)
@click.option(
    "--method",
    default="auto",
    help="auto, probability, odds, mutual-information, entropy, collaborative, topics, clusters or social.",
)
@account_option
@json_option
def command(
    tags: tuple[str, ...],
    text: str | None,
    files: tuple[BinaryIO, ...],
    method: str,
    account: str | None,
    as_json: bool,
) -> None:
    """Suggest who should see a photo with these TAGS. Nothing is stored.

    Example: whosees audience "school play" --file IMG_2041.jpg
    """
    import msgspec

    from whosees.cli.connection import connect_service
    from whosees.cli.image_files import inspect_files
    from whosees.service.images.suggestions import report_analysis_errors
    from whosees_schema.audiences import SUGGEST_AUDIENCE, SuggestAudienceRequest
    from whosees_schema.base import Empty
    from whosees_schema.daemon import STATUS

    results = inspect_files(files)
    with connect_service() as service:
        # It works before anything is stored, from the privacy profile alone.
        account = (
            resolve_account(service, account) if account or service.call(STATUS, Empty()).accounts else "new"
        )
        shared_fields: dict[str, object] = {"id": "command line", "tags": tags, "text": text}
        photos = [
            {
                **shared_fields,
                "file_name": file.name,
                "keywords": result.keywords,
                "alt": result.caption,
                "has_gps": result.has_gps,
                "embedding": result.embedding,
            }
            for file, result in zip(files, results, strict=True)
        ]
        photo, *other_photos = photos or [shared_fields]
        try:
            request = msgspec.convert(
                {"account": account, "photo": photo, "other_photos": other_photos, "method": method},
                SuggestAudienceRequest,
            )
        except msgspec.ValidationError as error:
            raise BadInputError("invalid", str(error)) from None
        response = service.call(SUGGEST_AUDIENCE, request)
    errors = [result.analysis_error for result in results if result.analysis_error]
    response = report_analysis_errors(response, errors)
    if as_json:
        print_json(response)
        return
    print_line(f"{response.choices[0].label} (sensitivity {response.sensitivity:.1f} of 10)")
    if len(files) > 1:
        print_line(
            f"  The most sensitive of the {len(files)} files is {files[response.deciding_index].name}."
        )
    for line in (*response.reasons, *response.warnings):
        print_line(f"  {line}")
    if others := [choice.label for choice in response.choices[1:]]:
        print_line(f"Other choices: {'; '.join(others)}")
