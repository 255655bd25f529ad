"""The pretrained models that whosees uses.

The daemon imports this module, so each conversion step imports its heavy libraries when it runs.
"""

import shutil
from pathlib import Path

from whosees.i18n import create_text
from whosees.models.potion import TEXT_MODEL as TEXT_MODEL
from whosees.models.spec import ModelSpec, SourceFile

IMAGE_MODEL_FILE = "vision.onnx"
# The English word model of version 0.1.0, which TEXT_MODEL replaces.
LEGACY_MODEL_FILE = "word-vectors.npz"

# The checkpoint is 1.5 GB. Only its header and its last 372 MB, the vision tower, are needed.
_IMAGE_HEADER = SourceFile(
    name="header",
    path="model.safetensors",
    size=49_024,
    sha256="167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777",
)
_IMAGE_TENSORS = SourceFile(
    name="vision-tensors",
    path="model.safetensors",
    offset=1_129_264_008,
    size=371_536_896,
    sha256="18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5",
)


def _convert_image_model(source_directory: Path, output_directory: Path) -> None:
    from whosees.models.safetensors import TensorReader
    from whosees.models.siglip2 import convert_vision_tower

    reader = TensorReader(
        source_directory / _IMAGE_HEADER.name, source_directory / _IMAGE_TENSORS.name, _IMAGE_TENSORS.offset
    )
    convert_vision_tower(reader.read_tensor, output_directory / IMAGE_MODEL_FILE)


IMAGE_MODEL = ModelSpec(
    name="siglip2",
    title="image model",
    purpose="sees what a photo shows",
    license="Apache-2.0",
    repository="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    files=(_IMAGE_HEADER, _IMAGE_TENSORS),
    convert=_convert_image_model,
    output_files=(IMAGE_MODEL_FILE, f"{IMAGE_MODEL_FILE}.data"),
    runtime_module="onnxruntime",
)

MODELS = (TEXT_MODEL, IMAGE_MODEL)


def describe_missing_model(model: ModelSpec, models_directory: Path) -> str:
    """Return a notice that `model` is not in `models_directory`, or that this computer cannot run it."""
    size = round(model.download_size / 1e6)
    if not model.is_supported():
        return create_text("image_model_unsupported")
    if model is IMAGE_MODEL:
        return create_text("image_model_missing", size=size)
    if (models_directory / LEGACY_MODEL_FILE).exists():
        return create_text("word_model_replaced", size=size)
    return create_text("word_model_missing", size=size)


def remove_models(models_directory: Path) -> None:
    """Delete every model in `models_directory`, with unfinished downloads. Other files are kept."""
    for model in MODELS:
        for directory in model.get_directory(models_directory), model.get_staging_directory(models_directory):
            if directory.exists():
                shutil.rmtree(directory)
        model.get_lock_file(models_directory).unlink(missing_ok=True)
    (models_directory / LEGACY_MODEL_FILE).unlink(missing_ok=True)
