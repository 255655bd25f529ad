"""Reads the image files of an export's photos in a second pass, one at a time."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from whosees.errors import BadInputError
from whosees.images.formats import has_image_signature
from whosees.importers.archives import Unpacker, translate_archive_errors
from whosees.importers.sources import DataFile, Source
from whosees_schema.images import MAX_IMAGE_BYTES


class PhotoKey(NamedTuple):
    """Identifies the photo `photo_id` in the export's observation of `account_id`."""

    account_id: str
    photo_id: str


class MediaFile(NamedTuple):
    """The image file `data` of the photo `key`."""

    key: PhotoKey
    data: bytes


def iter_media_files(sources: Iterable[Source], keys_by_name: Mapping[str, PhotoKey]) -> Iterator[MediaFile]:
    """Yield the files of `sources` that `keys_by_name` lists, once each.

    It skips a file that is no image or exceeds `MAX_IMAGE_BYTES`, and whatever is damaged, since the
    records are stored by then.
    """
    remaining = dict(keys_by_name)
    unpacker = Unpacker(remaining.__contains__, lambda _: None, lambda _: None, skips_damaged_files=True)
    for source in sources:
        if not remaining:
            return
        try:
            for file in unpacker.iter_files(source):
                if (key := remaining.pop(file.name, None)) and has_image_signature(file.head):
                    yield from _read_media_file(key, file)
                if not remaining:
                    return
        except BadInputError:
            continue


def _read_media_file(key: PhotoKey, file: DataFile) -> Iterator[MediaFile]:
    """Yield the contents of `file` for `key`, unless it is damaged or too large."""
    try:
        with translate_archive_errors(file.name):
            data = file.stream.read(MAX_IMAGE_BYTES + 1)
    except BadInputError:
        return
    if len(data) <= MAX_IMAGE_BYTES:
        yield MediaFile(key, data)
