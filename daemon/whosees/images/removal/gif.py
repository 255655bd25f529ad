"""Removes the comments and application extensions of a GIF file."""

from whosees.i18n import create_text

_EXTENSION, _IMAGE, _TRAILER = b"!", b",", b";"
_SCREEN_FLAGS_OFFSET, _HEADER_BYTES, _IMAGE_DESCRIPTOR_BYTES = 10, 13, 10
# Frame timing and transparency, the loop count, and the color profile.
_KEPT_EXTENSIONS = (b"!\xf9", b"!\xff\x0bNETSCAPE2.0", b"!\xff\x0bICCRGBG1012")


def remove_gif_metadata(data: bytes) -> bytes:
    """Return the GIF file `data` without metadata. Raises IndexError if a block is cut off."""
    offset = _HEADER_BYTES + _get_color_table_size(data[_SCREEN_FLAGS_OFFSET])
    parts = [data[:offset]]
    while (introducer := data[offset : offset + 1]) in (_EXTENSION, _IMAGE):
        start = offset
        if introducer == _IMAGE:
            offset += _IMAGE_DESCRIPTOR_BYTES
            offset += _get_color_table_size(data[offset - 1]) + 1
        else:
            offset += 2
        while sub_block_size := data[offset]:
            offset += 1 + sub_block_size
        offset += 1
        if introducer == _IMAGE or data.startswith(_KEPT_EXTENSIONS, start):
            parts.append(data[start:offset])
    if introducer not in (_TRAILER, b""):
        raise ValueError(create_text("removal_cause_unknown_block"))
    return b"".join([*parts, _TRAILER])


def _get_color_table_size(flags: int) -> int:
    return 3 << (flags & 7) + 1 if flags & 0x80 else 0
