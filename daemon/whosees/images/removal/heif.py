"""Erases the metadata of a HEIC or AVIF file in place, so that every offset in it stays valid.

Exif, XMP and thumbnails are items. Their data is zeroed and their type becomes one that decoders skip.
Orientation and color are item properties, which stay.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from whosees.i18n import create_text

_IMAGE_ITEM_TYPES = {b"hvc1", b"av01", b"avc1", b"jpeg", b"unci", b"grid", b"iovl", b"iden", b"tmap", b"sato"}
_TOP_LEVEL_BOXES = {b"ftyp", b"meta", b"mdat", b"moov"}
# User data, descriptions and timestamps, at any depth of the container boxes.
_METADATA_BOXES = {b"udta", b"uuid", b"meta", b"xml ", b"udes", b"crtt", b"mdft", b"free", b"skip"}
_CONTAINER_BOXES = {b"moov", b"trak", b"iprp", b"ipco"}
_SKIPPED_TYPE = b"free"
# The version and flags at the start of a full box.
_FULL_BOX_BYTES = 4
_FILE_OFFSET_METHOD, _ITEM_DATA_METHOD = 0, 1


class _Box(NamedTuple):
    name: bytes
    name_offset: int
    start: int  # of the payload
    end: int


class _Reader:
    """Reads big-endian integers from the payload of the full box `box`."""

    def __init__(self, data: bytes, box: _Box, header_bytes: int = _FULL_BOX_BYTES) -> None:
        self._data, self._end = data, box.end
        self.version, self.offset = data[box.start], box.start + header_bytes

    def read_integer(self, byte_count: int) -> int:
        self.offset += byte_count
        if self.offset > self._end:
            raise ValueError(create_text("removal_cause_short_box"))
        return int.from_bytes(self._data[self.offset - byte_count : self.offset])


def remove_heif_metadata(data: bytes) -> bytes:
    """Return the HEIC or AVIF file `data` without metadata. Raises ValueError if a box is malformed."""
    output, boxes = bytearray(data), list(_iterate_boxes(data, 0, len(data)))
    # The frames of a sequence are in `mdat` too. Without one, whatever no kept item uses is erased.
    if not any(box.name == b"moov" for box in boxes):
        for box in (box for box in boxes if box.name == b"mdat"):
            _clear_range(output, box.start, box.end)
    for box in boxes:
        if box.name == b"meta":
            _clear_items(data, box, output)
        elif box.name == b"moov":
            _clear_metadata_boxes(data, box.start, box.end, output)
        elif box.name not in _TOP_LEVEL_BOXES:
            _clear_box(output, box)
    return bytes(output)


def _clear_items(data: bytes, meta: _Box, output: bytearray) -> None:
    """Erase the metadata items of `meta` in `output`, and copy the data of its image items from `data`."""
    boxes = {box.name: box for box in _iterate_boxes(data, meta.start + _FULL_BOX_BYTES, meta.end)}
    _clear_metadata_boxes(data, meta.start + _FULL_BOX_BYTES, meta.end, output)
    entries = dict(_iterate_item_entries(data, boxes[b"iinf"]))
    erased_ids = {
        id_ for id_, (offset, _) in entries.items() if data[offset : offset + 4] not in _IMAGE_ITEM_TYPES
    }
    references = list(_iterate_references(data, boxes[b"iref"])) if b"iref" in boxes else []
    erased_ids |= {source for box, source, _ in references if box.name == b"thmb"}
    # The tiles and the alpha plane of a thumbnail.
    for box, source, targets in references:
        if box.name == b"dimg" and source in erased_ids:
            erased_ids |= targets
    erased_ids |= {
        source for box, source, targets in references if box.name == b"auxl" and targets <= erased_ids
    }
    for box, source, _ in references:
        if source in erased_ids:
            output[box.name_offset : box.name_offset + 4] = _SKIPPED_TYPE
    for type_offset, end in (entries[id_] for id_ in erased_ids):
        output[type_offset:end] = _SKIPPED_TYPE.ljust(end - type_offset, b"\0")
    for id_, start, end in _iterate_extents(data, boxes):
        output[start:end] = bytes(end - start) if id_ in erased_ids else data[start:end]


def _iterate_item_entries(data: bytes, item_info: _Box) -> Iterator[tuple[int, tuple[int, int]]]:
    """Yield each item's id, with the offset of its type and the end of its entry."""
    reader = _Reader(data, item_info)
    reader.read_integer(4 if reader.version else 2)
    for box in _iterate_boxes(data, reader.offset, item_info.end):
        entry = _Reader(data, box)
        id_ = entry.read_integer(4 if entry.version > 2 else 2)
        entry.read_integer(2 + 4)  # The protection index and the type.
        yield id_, (entry.offset - 4, box.end)


def _iterate_references(data: bytes, item_references: _Box) -> Iterator[tuple[_Box, int, set[int]]]:
    """Yield each reference's box, source item id and target item ids."""
    id_bytes = 4 if data[item_references.start] else 2
    for box in _iterate_boxes(data, item_references.start + _FULL_BOX_BYTES, item_references.end):
        reader = _Reader(data, box, header_bytes=0)
        source = reader.read_integer(id_bytes)
        yield box, source, {reader.read_integer(id_bytes) for _ in range(reader.read_integer(2))}


def _iterate_extents(data: bytes, boxes: dict[bytes, _Box]) -> Iterator[tuple[int, int, int]]:
    """Yield the item id, start and end of each byte range in the item location box among `boxes`."""
    reader = _Reader(data, boxes[b"iloc"])
    offset_bytes, length_bytes = divmod(reader.read_integer(1), 16)
    base_bytes, index_bytes = divmod(reader.read_integer(1), 16)
    id_bytes = 4 if reader.version > 1 else 2
    for _ in range(reader.read_integer(id_bytes)):
        id_ = reader.read_integer(id_bytes)
        method = reader.read_integer(2 if reader.version else 0) & 15
        reader.read_integer(2)  # The data reference index.
        base = reader.read_integer(base_bytes) + (boxes[b"idat"].start if method == _ITEM_DATA_METHOD else 0)
        for _ in range(reader.read_integer(2)):
            reader.read_integer(index_bytes if reader.version else 0)
            start = base + reader.read_integer(offset_bytes)
            end = start + reader.read_integer(length_bytes)
            if method not in (_FILE_OFFSET_METHOD, _ITEM_DATA_METHOD) or not start < end <= len(data):
                raise ValueError(create_text("removal_cause_missing_item", id=str(id_)))
            yield id_, start, end


def _clear_metadata_boxes(data: bytes, start: int, end: int, output: bytearray, depth: int = 0) -> None:
    for box in _iterate_boxes(data, start, end):
        if box.name in _METADATA_BOXES:
            _clear_box(output, box)
        elif box.name in _CONTAINER_BOXES and depth < len(_CONTAINER_BOXES):
            _clear_metadata_boxes(data, box.start, box.end, output, depth + 1)


def _iterate_boxes(data: bytes, offset: int, end: int) -> Iterator[_Box]:
    while offset < end:
        (size, name), start = struct.unpack_from(">I4s", data, offset), offset + 8
        if size == 1:
            (size,), start = struct.unpack_from(">Q", data, start), start + 8
        box_end = offset + size if size else end
        if not start <= box_end <= end:
            raise ValueError(create_text("removal_cause_cut_off"))
        yield _Box(name, offset + 4, start, box_end)
        offset = box_end


def _clear_box(output: bytearray, box: _Box) -> None:
    output[box.name_offset : box.name_offset + 4] = _SKIPPED_TYPE
    _clear_range(output, box.start, box.end)


def _clear_range(output: bytearray, start: int, end: int) -> None:
    output[start:end] = bytes(end - start)
