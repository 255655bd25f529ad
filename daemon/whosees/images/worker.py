"""The image worker process: `python -m whosees.images.worker MODELS_DIRECTORY`."""

import sys
from collections.abc import Callable
from pathlib import Path

from whosees.errors import UnavailableError
from whosees.i18n import create_text
from whosees.images.memory_limit import limit_memory_growth
from whosees.images.protocol import AnalysisResponse
from whosees.images.worker_loop import send_error, serve_requests

# The memory for decoding one file, whose metadata the decoders parse too. Twice what the pixel limits need,
# which leaves room for the stacks of the decoders' threads.
_DECODING_MEMORY_BYTES = 2**30


def run_worker(models_directory: Path) -> None:
    """Load the model from `models_directory`, then answer requests until stdin closes."""
    try:
        analyze_image = _load_analyzer(models_directory)
    except Exception as error:  # A missing library, or any of ONNX Runtime's exception types.
        message = create_text("image_model_failed", cause=error)
        send_error(UnavailableError("image_model_failed", message))
    else:
        serve_requests(analyze_image)


def _load_analyzer(models_directory: Path) -> Callable[[bytes], AnalysisResponse]:
    # Imported here so that an ImportError reaches the daemon as a response.
    from whosees.images.decoding import decode_image, encode_thumbnail
    from whosees.images.encoder import ImageEncoder

    encoder = ImageEncoder(models_directory)

    def analyze_image(data: bytes) -> AnalysisResponse:
        with limit_memory_growth(_DECODING_MEMORY_BYTES):
            image = decode_image(data)
        return AnalysisResponse(encoder.embed_image(image).astype("<f2").tobytes(), encode_thumbnail(image))

    return analyze_image


if __name__ == "__main__":
    run_worker(Path(sys.argv[1]))
