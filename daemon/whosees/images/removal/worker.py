"""The metadata removal process: `python -m whosees.images.removal.worker`."""

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.images.memory_limit import limit_memory_growth
from whosees.images.protocol import RemovalResponse
from whosees.images.removal.dispatch import remove_metadata
from whosees.images.worker_loop import serve_requests

# One file may allocate the base plus a multiple of its size: its parts, the result and a copy of that.
_BASE_MEMORY_BYTES = 64 * 2**20
_MEMORY_BYTES_PER_FILE_BYTE = 4


def remove_metadata_within_limit(data: bytes) -> RemovalResponse:
    """Return the file `data` without metadata. Raises BadInputError (`damaged_image`) at the memory limit."""
    try:
        with limit_memory_growth(_BASE_MEMORY_BYTES + _MEMORY_BYTES_PER_FILE_BYTE * len(data)):
            return RemovalResponse(remove_metadata(data))
    except MemoryError:
        raise BadInputError("damaged_image", create_text("image_parts_overlap")) from None


if __name__ == "__main__":
    serve_requests(remove_metadata_within_limit)
