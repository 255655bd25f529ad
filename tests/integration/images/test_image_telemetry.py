"""The image process must not start ONNX Runtime's telemetry, which keeps a device id and an event queue."""

import io

import pytest
from PIL import Image

from whosees.images.analyzer import ImageAnalyzer, Priority
from whosees.models.registry import IMAGE_MODEL
from whosees.system.home import Home

MODELS_DIRECTORY = Home.from_environment().models


@pytest.mark.skipif(not IMAGE_MODEL.is_installed(MODELS_DIRECTORY), reason="run `whosees models`")
def test_the_image_process_writes_nothing_to_the_home_directory(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("ORT_DISABLE_TELEMETRY", "CI"):
        monkeypatch.delenv(name, raising=False)
    file = io.BytesIO()
    Image.new("RGB", (64, 64), "teal").save(file, "PNG")
    analyzer = ImageAnalyzer(MODELS_DIRECTORY)
    try:
        assert analyzer.submit_image(file.getvalue(), Priority.BACKGROUND).result().embedding
    finally:
        analyzer.close()
    assert not list(tmp_path.iterdir())
