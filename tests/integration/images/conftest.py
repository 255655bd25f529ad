"""Every test here has a models directory of its own, which is empty unless it uses `stub_model`."""

import pytest

from tests.support.image_files import install_stub_model
from whosees.system.home import Home


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WHOSEES_MODELS", str(tmp_path / "models"))
    return Home.from_root(tmp_path / "home")


@pytest.fixture
def stub_model(home):
    install_stub_model(home.models)
