"""Links uploads that were stored before their id was known to the photos that the site lists later."""

import re
from collections import defaultdict
from datetime import UTC, timedelta

from msgspec.structs import replace

from whosees.store.table import RecordTable
from whosees_schema.observation import Photo

PLACEHOLDER_PREFIX = "upload "
# How far the site's date of an upload may be from the browser's. Not tuned: it exceeds every time zone
# offset, for sites that show local time.
MAX_TIME_DIFFERENCE = timedelta(hours=15)
# A site appends a counter to a name that the directory already has.
_DUPLICATE_SUFFIX = re.compile(r"\(\d+\)(?=\.\w+$)")


def link_placeholders(table: RecordTable[Photo], photos: list[Photo]) -> list[Photo]:
    """Return `photos`, each with the id of its placeholder in `table`, if any, as an alias.

    A placeholder belongs to a photo with the same file name and nearly the same date.
    """
    if not any(photo.file_name for photo in photos):
        return photos
    placeholders_by_name: dict[str, list[Photo]] = defaultdict(list)
    for stored in table:
        if stored.id.startswith(PLACEHOLDER_PREFIX) and stored.file_name:
            placeholders_by_name[stored.file_name].append(stored)

    def link_photo(photo: Photo) -> Photo:
        posted_at = photo.posted_at or photo.estimated_posted_at
        if not (photo.file_name and posted_at) or photo.id.startswith(PLACEHOLDER_PREFIX):
            return photo
        stored = table.get(photo.id)
        if stored and any(alias.startswith(PLACEHOLDER_PREFIX) for alias in stored.aliases):
            return photo
        posted_at = posted_at if posted_at.tzinfo else posted_at.replace(tzinfo=UTC)
        for name in (photo.file_name, _DUPLICATE_SUFFIX.sub("", photo.file_name)):
            for placeholder in placeholders_by_name[name]:
                if placeholder.posted_at and abs(placeholder.posted_at - posted_at) <= MAX_TIME_DIFFERENCE:
                    placeholders_by_name[name].remove(placeholder)
                    return replace(photo, aliases=[*photo.aliases, placeholder.id])
        return photo

    return list(map(link_photo, photos)) if placeholders_by_name else photos
