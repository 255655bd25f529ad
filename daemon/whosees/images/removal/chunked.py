"""Removes the metadata chunks of PNG and WebP files."""

import struct
import zlib

from whosees.i18n import create_text
from whosees.images.removal.exif import reduce_exif

_PNG_SIGNATURE_BYTES, _WEBP_HEADER_BYTES = 8, 12
_PNG_CHUNKS = (
    b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP mDCV cLLI sBIT bKGD pHYs acTL fcTL fdAT".split()
)
_WEBP_CHUNKS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ICCP", b"ANIM", b"ANMF")
# Bits in the first byte of the VP8X chunk.
_WEBP_EXIF_FLAG, _WEBP_XMP_FLAG = 0x08, 0x04


def remove_png_metadata(data: bytes) -> bytes:
    """Return the PNG file `data` without metadata. Raises struct.error if it ends before its last chunk."""
    parts, offset, name = [data[:_PNG_SIGNATURE_BYTES]], _PNG_SIGNATURE_BYTES, b""
    while name != b"IEND":
        size, name = struct.unpack_from(">I4s", data, offset)
        chunk = data[offset : (offset := offset + size + 12)]
        if name in _PNG_CHUNKS:
            parts.append(chunk)
        elif name == b"eXIf" and (exif := reduce_exif(chunk[8:-4])):
            parts += [len(exif).to_bytes(4), name, exif, zlib.crc32(name + exif).to_bytes(4)]
    return b"".join(parts)


def remove_webp_metadata(data: bytes) -> bytes:
    """Return the WebP file `data` without metadata. Raises ValueError if a chunk is cut off."""
    chunks: list[tuple[bytes, bytes]] = []
    offset, end = _WEBP_HEADER_BYTES, 8 + int.from_bytes(data[4:8], "little")
    while offset < end:
        name, size = struct.unpack_from("<4sI", data, offset)
        payload = data[offset + 8 : offset + 8 + size]
        if len(payload) < size:
            raise ValueError(create_text("removal_cause_cut_off"))
        offset += 8 + size + size % 2
        if name in _WEBP_CHUNKS or (name == b"EXIF" and (payload := reduce_exif(payload))):
            chunks.append((name, payload))
    name, payload = chunks[0]
    if name == b"VP8X":
        exif_flag = _WEBP_EXIF_FLAG if any(name == b"EXIF" for name, _ in chunks) else 0
        flags = payload[0] & ~(_WEBP_EXIF_FLAG | _WEBP_XMP_FLAG) | exif_flag
        chunks[0] = name, bytes([flags]) + payload[1:]
    return _encode_riff_chunk(b"RIFF", b"".join([b"WEBP", *(_encode_riff_chunk(*chunk) for chunk in chunks)]))


def _encode_riff_chunk(name: bytes, payload: bytes) -> bytes:
    return b"".join([name, len(payload).to_bytes(4, "little"), payload, bytes(len(payload) % 2)])
