from itertools import batched
from typing import TYPE_CHECKING

import click

from whosees.cli.output import format_count, print_json

if TYPE_CHECKING:
    from whosees.cli.connection import Service
    from whosees_schema.observation import Observation


@click.command("export")
@click.option("--json", is_flag=True, expose_value=False, help="It prints JSON in any case.")
def command() -> None:
    """Print everything that is stored, as JSON Lines.

    \b
    The output is not encrypted. `whosees import` reads it back:
      whosees export > whosees.jsonl
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.base import Empty
    from whosees_schema.daemon import STATUS
    from whosees_schema.observation import EXPORT, ExportRequest

    with connect_service() as service:
        # The thumbnails are read for one line at a time, so that they are never all in memory.
        for observation in service.call(EXPORT, ExportRequest(thumbnails=False)).observations:
            print_json(_add_thumbnails(service, observation))
        pending_count = service.call(STATUS, Empty()).pending_image_count
    if pending_count:
        click.echo(f"Left out: {format_count(pending_count, 'picture')} not looked at yet.", err=True)


def _add_thumbnails(service: Service, observation: Observation) -> Observation:
    from msgspec.structs import replace

    from whosees_schema.images import MAX_THUMBNAILS_PER_REQUEST, THUMBNAILS, ThumbnailsRequest

    thumbnails: dict[str, bytes] = {}
    photo_ids = [photo.id for photo in observation.photos if photo.embedding]
    for ids in batched(photo_ids, MAX_THUMBNAILS_PER_REQUEST, strict=False):
        thumbnails |= service.call(THUMBNAILS, ThumbnailsRequest(observation.account, list(ids))).thumbnails
    photos = [replace(photo, thumbnail=thumbnails.get(photo.id)) for photo in observation.photos]
    return replace(observation, photos=photos)
