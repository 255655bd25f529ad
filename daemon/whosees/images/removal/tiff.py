"""Writes a TIFF file again with only the fields and strips that its pages need for decoding."""

import struct
from typing import NamedTuple

from whosees.errors import BadInputError
from whosees.i18n import create_text

_NEW_SUBFILE_TYPE, _SUB_IFDS, _LONG = 254, 330, 4
# The byte counts that belong to StripOffsets and TileOffsets.
_BYTE_COUNT_TAGS = {273: 279, 324: 325}
# Layout, compression, orientation, resolution, color description, JPEG tables and the ICC profile.
_KEPT_TAGS = {
    *(254, 256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279, 280, 281, 282, 283, 284, 292, 293, 296),
    *(301, 317, 318, 319, 320, 322, 323, 324, 325, 332, 338, 339, 340, 341, 347, 529, 530, 531, 532, 34675),
}
# SubIFDs, DNGVersion and old-style JPEG: the main image is stored where no strip points.
_RAW_TAGS = {_SUB_IFDS, 50706, 513}
_BYTES_BY_FIELD_TYPE = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}
_INTEGER_FORMATS = {3: "H", _LONG: "I"}


class _Field(NamedTuple):
    field_type: int
    value_count: int
    value: bytes


def remove_tiff_metadata(data: bytes) -> bytes:
    """Return the TIFF file `data` without metadata and without reduced-resolution pages.

    Raises BadInputError (`unsupported_image`) for a camera's raw file.
    """
    order = "<" if data.startswith(b"II") else ">"
    output, link_offset, visited_offsets = bytearray(data[:4] + bytes(4)), 4, set[int]()
    (offset,) = struct.unpack_from(order + "I", data, 4)
    while offset and offset not in visited_offsets:
        visited_offsets.add(offset)
        fields, tags, offset = _read_directory(data, order, offset)
        subfile_type = fields.get(_NEW_SUBFILE_TYPE)
        is_thumbnail = (subfile_type and _decode_integers(subfile_type, order)[0] & 1) or not (
            fields.keys() & _BYTE_COUNT_TAGS
        )
        if len(visited_offsets) == 1 and (is_thumbnail or tags & _RAW_TAGS):
            message = create_text("removal_raw_file")
            raise BadInputError("unsupported_image", message)
        if not is_thumbnail:
            _copy_strips(data, order, fields, output)
            struct.pack_into(order + "I", output, link_offset, _append_directory(fields, order, output))
            link_offset = len(output) - 4
    if not visited_offsets:
        raise ValueError(create_text("removal_cause_no_data"))
    return bytes(output)


def _read_directory(data: bytes, order: str, offset: int) -> tuple[dict[int, _Field], set[int], int]:
    """Return the kept fields of the directory at `offset`, all its tags, and the next directory's offset."""
    (entry_count,) = struct.unpack_from(order + "H", data, offset)
    fields, tags, end = {}, set(), offset + 2 + 12 * entry_count
    for tag, field_type, value_count, value in struct.iter_unpack(order + "HHI4s", data[offset + 2 : end]):
        tags.add(tag)
        if tag in _KEPT_TAGS:
            size = _BYTES_BY_FIELD_TYPE[field_type] * value_count
            value = (
                _read_range(data, struct.unpack(order + "I", value)[0], size) if size > 4 else value[:size]
            )
            fields[tag] = _Field(field_type, value_count, value)
    return fields, tags, struct.unpack_from(order + "I", data, end)[0]


def _copy_strips(data: bytes, order: str, fields: dict[int, _Field], output: bytearray) -> None:
    """Append the strips or tiles of `fields` to `output`, and point `fields` to the copies."""
    for tag in fields.keys() & _BYTE_COUNT_TAGS:
        offsets, sizes = (_decode_integers(fields[key], order) for key in (tag, _BYTE_COUNT_TAGS[tag]))
        if len(offsets) != len(sizes):
            raise ValueError(create_text("removal_cause_strips"))
        copies = [
            _append_bytes(output, _read_range(data, *strip)) for strip in zip(offsets, sizes, strict=True)
        ]
        fields[tag] = _Field(_LONG, len(copies), struct.pack(f"{order}{len(copies)}I", *copies))


def _append_directory(fields: dict[int, _Field], order: str, output: bytearray) -> int:
    """Append the values and then the directory of `fields` to `output`, and return the directory's offset."""
    entries = []
    for tag, (field_type, value_count, value) in sorted(fields.items()):
        if len(value) > 4:
            value = struct.pack(order + "I", _append_bytes(output, value))
        entries.append(struct.pack(order + "HHI4s", tag, field_type, value_count, value))
    return _append_bytes(output, b"".join([struct.pack(order + "H", len(entries)), *entries, bytes(4)]))


def _append_bytes(output: bytearray, value: bytes) -> int:
    """Append `value` to `output` at an even offset, and return that offset."""
    output += bytes(len(output) % 2) + value
    return len(output) - len(value)


def _read_range(data: bytes, offset: int, size: int) -> bytes:
    if offset + size > len(data):
        raise ValueError(create_text("removal_cause_cut_off"))
    return data[offset : offset + size]


def _decode_integers(field: _Field, order: str) -> tuple[int, ...]:
    return struct.unpack(f"{order}{field.value_count}{_INTEGER_FORMATS[field.field_type]}", field.value)
