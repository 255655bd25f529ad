"""Download, verification and installation, against a local mock of the hub."""

import errno
import hashlib
import random
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from whosees.errors import BadInputError, UnavailableError
from whosees.models import download
from whosees.models.install import has_model_files, install_model
from whosees.models.spec import ModelSpec, SourceFile

CHECKPOINT = random.Random(0).randbytes(300_000)
TENSORS = CHECKPOINT[100_000:250_000]


def reverse_tensors(source_directory, output_directory):
    (output_directory / "converted").write_bytes((source_directory / "tensors").read_bytes()[::-1])


MODEL = ModelSpec(
    name="tiny",
    title="tiny model",
    purpose="tests the installer",
    license="MIT",
    repository="example/tiny",
    revision="a" * 40,
    files=(SourceFile("tensors", "weights.bin", len(TENSORS), hashlib.sha256(TENSORS).hexdigest(), 100_000),),
    convert=reverse_tensors,
    output_files=("converted",),
)


class MockHubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers))
        start, end = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        body = hub.content if hub.status == 200 else hub.content[start : end + 1]
        self.send_response(hub.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: hub.byte_limits.pop(0) if hub.byte_limits else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), MockHubHandler) as server:
        server.requests, server.content, server.status, server.byte_limits = [], CHECKPOINT, 206, []
        create_url, endpoint = download.hf_hub_url, f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(
            download, "hf_hub_url", lambda *args, **kwargs: create_url(*args, **kwargs, endpoint=endpoint)
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def read_converted(models_directory):
    return (MODEL.require_directory(models_directory) / "converted").read_bytes()[::-1]


def test_requests_only_the_byte_range_at_the_pinned_revision_once(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    monkeypatch.setattr(download.constants, "HF_HUB_DOWNLOAD_TIMEOUT", 10**15)
    install_model(MODEL, tmp_path)
    install_model(MODEL, tmp_path)
    [(path, headers)] = hub.requests
    assert path == f"/example/tiny/resolve/{'a' * 40}/weights.bin"
    assert headers["Range"] == "bytes=100000-249999"
    assert "Authorization" not in headers
    assert read_converted(tmp_path) == TENSORS
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == [MODEL.version]


def test_interrupted_download_resumes_on_the_next_call(hub, tmp_path):
    hub.byte_limits = [40_000, 20_000, 0, 0, 0]
    with pytest.raises(UnavailableError, match="RemoteProtocolError"):
        install_model(MODEL, tmp_path)
    assert not MODEL.is_installed(tmp_path)
    install_model(MODEL, tmp_path)
    assert hub.requests[-1][1]["Range"] == "bytes=160000-249999"
    assert read_converted(tmp_path) == TENSORS


def test_server_that_ignores_the_range_header(hub, tmp_path):
    hub.status = 200
    install_model(MODEL, tmp_path)
    assert read_converted(tmp_path) == TENSORS


def test_http_error_names_the_status(hub, tmp_path):
    hub.status = 403
    with pytest.raises(UnavailableError, match=r"HTTP 403 Forbidden for weights\.bin"):
        install_model(MODEL, tmp_path)


def test_offline_mode_sends_no_request(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(download.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UnavailableError, match="HF_HUB_OFFLINE"):
        install_model(MODEL, tmp_path)
    assert hub.requests == []


def test_corrupt_download_is_deleted_and_the_installed_model_is_kept(hub, tmp_path):
    install_model(MODEL, tmp_path)
    hub.content = bytes(len(CHECKPOINT))
    with pytest.raises(UnavailableError, match="SHA-256"):
        install_model(MODEL, tmp_path, force=True)
    assert read_converted(tmp_path) == TENSORS
    hub.content = CHECKPOINT
    install_model(MODEL, tmp_path, force=True)
    assert hub.requests[-1][1]["Range"] == "bytes=100000-249999"


def test_installs_from_a_repository_copy_and_from_another_installation(hub, tmp_path):
    (tmp_path / "weights.bin").write_bytes(CHECKPOINT)
    assert has_model_files(MODEL, tmp_path)
    install_model(MODEL, tmp_path / "first", source_directory=tmp_path)
    install_model(MODEL, tmp_path / "second", source_directory=tmp_path / "first")
    assert read_converted(tmp_path / "second") == TENSORS
    assert (tmp_path / "weights.bin").read_bytes() == CHECKPOINT
    assert hub.requests == []


def test_source_directory_with_missing_or_different_files_is_refused(tmp_path):
    assert not has_model_files(MODEL, tmp_path)
    with pytest.raises(BadInputError, match=r"has no weights\.bin"):
        install_model(MODEL, tmp_path / "models", source_directory=tmp_path)
    (tmp_path / "weights.bin").write_bytes(CHECKPOINT[::-1])
    with pytest.raises(BadInputError, match="SHA-256"):
        install_model(MODEL, tmp_path / "models", source_directory=tmp_path)


def test_full_disk_during_conversion_keeps_the_download(hub, tmp_path):
    def fail_conversion(source_directory, output_directory):
        (output_directory / "converted").write_bytes(b"partial")
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(UnavailableError, match="disk is full"):
        install_model(replace(MODEL, convert=fail_conversion), tmp_path)
    assert not MODEL.is_installed(tmp_path)
    install_model(MODEL, tmp_path)
    assert len(hub.requests) == 1


def test_another_format_version_is_not_installed(hub, tmp_path):
    install_model(MODEL, tmp_path)
    with pytest.raises(UnavailableError, match="whosees models"):
        replace(MODEL, format_version=2).require_directory(tmp_path)
