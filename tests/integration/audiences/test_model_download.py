"""`whosees models` against a mock hub on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.models import create_placeholder_model
from whosees.models.registry import IMAGE_MODEL, LEGACY_MODEL_FILE, MODELS, TEXT_MODEL


@pytest.fixture
def mock_hub():
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.paths.append(self.path)
            self.send_error(server.status)

        do_GET = do_HEAD

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.paths, server.status = [], 404
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def run_command(mock_hub, directory, *arguments):
    environment = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{mock_hub.server_port}",
        "HF_HOME": str(directory / "hub"),
        "HF_HUB_ETAG_TIMEOUT": "1500000000",
        "HF_HUB_DOWNLOAD_TIMEOUT": "1500000000",
        "WHOSEES_HOME": str(directory / "home"),
        "WHOSEES_MODELS": str(directory / "models"),
    }
    command = [sys.executable, "-m", "whosees", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("status", [403, 404])
def test_the_pinned_revision_is_requested_and_the_error_names_the_cause(mock_hub, tmp_path, status):
    mock_hub.status = status
    result = run_command(mock_hub, tmp_path, "models")
    assert result.returncode != 0
    assert f"{status} " in result.stderr and "connection" not in result.stderr
    assert mock_hub.paths == [
        f"/{model.repository}/resolve/{model.revision}/{model.files[0].path}" for model in MODELS
    ]
    assert "531 MB" in result.stderr and "372 MB" in result.stderr


def test_an_upgrade_names_the_command_which_removes_the_old_file(mock_hub, tmp_path):
    legacy_file = tmp_path / "models" / LEGACY_MODEL_FILE
    legacy_file.parent.mkdir()
    legacy_file.touch()
    status = run_command(mock_hub, tmp_path, "status").stdout
    assert "This version has a new word model. Run `whosees models`" in status
    assert "The image model is missing." in status

    create_placeholder_model(TEXT_MODEL, tmp_path / "copy")
    result = run_command(mock_hub, tmp_path, "models", tmp_path / "copy", "--json")
    assert [entry["installed"] for entry in json.loads(result.stdout)["models"]] == [True, False]
    assert not legacy_file.exists()
    assert mock_hub.paths == []


def test_a_failed_second_download_keeps_the_installed_models(mock_hub, tmp_path):
    for model in MODELS:
        create_placeholder_model(model, tmp_path / "models")
    assert run_command(mock_hub, tmp_path, "models", "--again").returncode != 0
    assert len(mock_hub.paths) == len(MODELS)
    assert all(model.is_installed(tmp_path / "models") for model in MODELS)


def test_setup_succeeds_if_the_image_model_cannot_be_downloaded(mock_hub, tmp_path):
    create_placeholder_model(TEXT_MODEL, tmp_path / "models")
    result = run_command(mock_hub, tmp_path, "setup")
    assert result.returncode == 0
    assert "The word model is in" in result.stdout
    assert f"Cannot download the {IMAGE_MODEL.title}" in result.stdout
