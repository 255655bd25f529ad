"""The word model is optional, and heavy libraries are imported lazily."""

import subprocess
import sys

import pytest

from tests.support.account_builder import AccountBuilder, needs_model
from whosees.cli.model_installation import install_models
from whosees.errors import BadInputError
from whosees.models.potion import TEXT_MODEL
from whosees.system.home import Home


def test_handlers_import_no_nltk_onnxruntime_or_hub_client():
    code = (
        "from whosees.service.routes import ROUTE_TABLE, load_handler; import sys;"
        "[*map(load_handler, ROUTE_TABLE)]; print(*sys.modules)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "whosees.text.wordnet" in modules
    assert not {"nltk", "onnxruntime", "huggingface_hub"}.intersection(modules)


@needs_model
def test_the_word_model_is_optional_and_detected_after_installation(service, tmp_path, monkeypatch):
    installed_directory, empty_directory = Home.from_environment().models, tmp_path / "empty"
    monkeypatch.setenv("WHOSEES_MODELS", str(empty_directory))
    service.store.home = Home.from_root(service.store.home.root)
    builder = AccountBuilder(service)
    builder.add_photos(["oak"], "public")
    assert (
        builder.suggest_audience("granddaughter")["sensitivity"]
        > builder.suggest_audience("sycamore")["sensitivity"] + 2
    )
    assert not service.post("/v1/profile")["has_model"]
    assert builder.suggest_view_rule("sunset", "Nacktfoto")["allow"] == []
    before = builder.suggest_audience("montañas")["sensitivity"]
    empty_directory.mkdir()
    TEXT_MODEL.get_directory(empty_directory).symlink_to(TEXT_MODEL.get_directory(installed_directory))
    assert service.post("/v1/profile")["has_model"]
    assert builder.suggest_audience("montañas")["sensitivity"] < before - 0.5


def test_a_directory_without_a_model_is_rejected(tmp_path):
    with pytest.raises(BadInputError, match="holds no model"):
        list(install_models(tmp_path / "models", tmp_path))
    assert not list(tmp_path.iterdir())
