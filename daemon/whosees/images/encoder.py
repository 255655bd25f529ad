"""Runs the image model with ONNX Runtime. Only the image worker process and offline commands import this."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

from whosees.models.registry import IMAGE_MODEL, IMAGE_MODEL_FILE

_INPUT_SIZE = (224, 224)


class ImageEncoder:
    """The image model installed in `models_directory`, running on `thread_count` threads."""

    def __init__(self, models_directory: Path, thread_count: int = 1) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            IMAGE_MODEL.require_directory(models_directory) / IMAGE_MODEL_FILE,
            options,
            providers=["CPUExecutionProvider"],
        )

    def embed_image(self, image: Image.Image) -> NDArray[np.float32]:
        """Return the unit-length embedding, of shape (768,), of the RGB `image`."""
        pixels = np.asarray(image.resize(_INPUT_SIZE, Image.Resampling.BILINEAR))
        embedding: NDArray[np.float32] = self._session.run(None, {"pixels": pixels})[0][0]
        return embedding
