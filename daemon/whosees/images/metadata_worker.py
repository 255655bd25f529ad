"""The metadata worker process: `python -m whosees.images.metadata_worker`."""

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.images.memory_limit import limit_memory_growth
from whosees.images.metadata import read_metadata
from whosees.images.protocol import MetadataResponse
from whosees.images.worker_loop import serve_requests

# One file may allocate the base plus a multiple of its size. Exiv2 holds up to three copies of a field,
# and a field can be most of a valid file, such as the layers of a TIFF. Chosen by judgement.
_BASE_MEMORY_BYTES = 64 * 2**20
_MEMORY_BYTES_PER_FILE_BYTE = 4


def read_metadata_within_limit(data: bytes) -> MetadataResponse:
    """Return the metadata of the file `data`. Raises BadInputError (`damaged_image`) at the memory limit."""
    byte_count = _BASE_MEMORY_BYTES + _MEMORY_BYTES_PER_FILE_BYTE * len(data)
    try:
        with limit_memory_growth(byte_count):
            metadata = read_metadata(data)
    except MemoryError, SystemError:  # The binding raises SystemError for std::bad_alloc.
        message = create_text("image_metadata_too_large", limit=byte_count // 2**20)
        raise BadInputError("damaged_image", message) from None
    return MetadataResponse(list(metadata.keywords), metadata.caption, metadata.has_gps)


if __name__ == "__main__":
    serve_requests(read_metadata_within_limit)
