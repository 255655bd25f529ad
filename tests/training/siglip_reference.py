"""SigLIP 2 under transformers and PyTorch, which whosees does not depend on: install them separately."""

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoTokenizer, SiglipImageProcessorPil, SiglipTextModel, SiglipVisionModel, logging

from whosees.models.registry import IMAGE_MODEL

BATCH_SIZE = 8
# The text tower was trained on sequences padded to this length, and reads the last position.
TEXT_TOKEN_COUNT = 64

torch.set_num_threads(1)
logging.set_verbosity_error()


def load_pretrained(pretrained_class, checkpoint_directory):
    """Return `pretrained_class` from `checkpoint_directory`, or from the hub if that is None."""
    source = checkpoint_directory or IMAGE_MODEL.repository
    return pretrained_class.from_pretrained(source, revision=IMAGE_MODEL.revision)


def embed_texts(texts, checkpoint_directory):
    """Return the unit-length embeddings of `texts`, of shape (texts, 768)."""
    tokenizer = load_pretrained(AutoTokenizer, checkpoint_directory)
    model = load_pretrained(SiglipTextModel, checkpoint_directory)
    token_ids = tokenizer(
        texts, padding="max_length", max_length=TEXT_TOKEN_COUNT, return_tensors="pt"
    ).input_ids
    with torch.inference_mode():
        outputs = torch.cat([model(input_ids=batch).pooler_output for batch in token_ids.split(BATCH_SIZE)])
    return torch.nn.functional.normalize(outputs).numpy()


class ReferenceEncoder:
    """The float32 vision tower, from `checkpoint_directory` or the hub."""

    def __init__(self, checkpoint_directory):
        self._processor = load_pretrained(SiglipImageProcessorPil, checkpoint_directory)
        self._model = load_pretrained(SiglipVisionModel, checkpoint_directory)

    def embed_files(self, paths) -> np.ndarray:
        """Return the unit-length embeddings of the image files at `paths`, computed as one batch."""
        images = [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in paths]
        with torch.inference_mode():
            outputs = self._model(**self._processor(images, return_tensors="pt")).pooler_output
        return torch.nn.functional.normalize(outputs).numpy()
