"""The code paths of the bundle, of Windows, and of Macs without ONNX Runtime."""

import base64
import io
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from PIL import ExifTags, Image

from tests.support.image_files import analyze_pending_images, count_pending_images, encode_base64
from tests.support.service import ACCOUNT, Service, build_environment
from whosees.cli import bundle_entry
from whosees.desktop import launchers
from whosees.desktop.browsers import CHROMIUM, LAUNCHER, register_host
from whosees.desktop.client import Client
from whosees.desktop.daemon_process import stop_daemon
from whosees.desktop.native_host import LENGTH_PREFIX
from whosees.models.registry import IMAGE_MODEL
from whosees.system import home as home_module
from whosees.system import processes

# Sets what PyInstaller's bootloader sets. Like the bundle's executable, it accepts no interpreter options.
FROZEN_EXECUTABLE = """#!{python}
import sys
sys.frozen, sys.executable = True, __file__
from whosees.cli.bundle_entry import run_bundle
run_bundle()
"""


def encode_photo_with_location():
    exif, output = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.ImageDescription] = "Sunday at the lake"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (48.0, 8.0, 1.0)
    Image.new("RGB", (30, 20)).save(output, "JPEG", exif=exif)
    return encode_base64(output.getvalue())


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in executable needs a shebang line")
def test_the_bundle_runs_the_native_host_the_daemon_and_the_workers(home, tmp_path):
    executable = tmp_path / "whosees"
    executable.write_text(FROZEN_EXECUTABLE.format(python=sys.executable))
    executable.chmod(0o700)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "frozen", True, raising=False)
        patch.setattr(sys, "executable", str(executable))
        register_host(home, CHROMIUM)
    try:
        output = subprocess.check_output(
            [launchers.get_launcher_path(home, LAUNCHER)], input=LENGTH_PREFIX.pack(2) + b"{}"
        )
        client = Client.find_running(home)
        assert json.loads(output[LENGTH_PREFIX.size :])["token"] == client.pairing.token
        service, image = Service(client.call), encode_photo_with_location()
        removed = service.post("/v1/images/remove-metadata", image=image)["image"]
        assert b"Sunday" not in base64.b64decode(removed)
        assert service.post("/v1/inspect/image", image=image)["has_gps"]
        status = subprocess.check_output([executable, "status", "--json"], env=build_environment(home))
        assert json.loads(status)["daemon"] == client.pairing.url
    finally:
        stop_daemon(home)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has LD_LIBRARY_PATH")
@pytest.mark.parametrize("original", [{}, {"LD_LIBRARY_PATH_ORIG": "/opt/lib"}])
def test_child_processes_do_not_inherit_the_library_path_of_the_bundle(monkeypatch, original):
    environment = {"LD_LIBRARY_PATH": "/bundle/_internal", **original}
    monkeypatch.setattr(bundle_entry, "os", SimpleNamespace(environ=environment))
    monkeypatch.setattr(sys, "argv", ["whosees", "--version"])
    with pytest.raises(SystemExit, match="0"):
        bundle_entry.run_bundle()
    assert environment.get("LD_LIBRARY_PATH") == original.get("LD_LIBRARY_PATH_ORIG")
    assert environment["PYINSTALLER_RESET_ENVIRONMENT"] == "1"


def test_the_windows_launcher_keeps_standard_input_from_chcp(home, monkeypatch):
    monkeypatch.setattr(launchers, "sys", SimpleNamespace(platform="win32", executable=sys.executable))
    lines = launchers.write_launcher(home, LAUNCHER, "whosees").read_text("utf-8").splitlines()
    assert [line for line in lines if line.startswith("chcp")] == ["chcp 65001 <nul >nul"]


def test_a_process_starts_inside_a_job_object_that_forbids_breakaway(monkeypatch):
    def start_process(command, *, creationflags, **options):
        if creationflags & stub.CREATE_BREAKAWAY_FROM_JOB:
            raise PermissionError
        return creationflags

    stub = SimpleNamespace(Popen=start_process, DEVNULL=-3, CREATE_NO_WINDOW=1, CREATE_BREAKAWAY_FROM_JOB=2)
    monkeypatch.setattr(processes, "subprocess", stub)
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    assert processes.start_detached_process(["whosees"], os.environ, io.BytesIO()) == stub.CREATE_NO_WINDOW


def test_a_sharing_violation_is_retried_on_windows(monkeypatch):
    errors = [PermissionError(), PermissionError()]

    def delete_path(missing_ok):
        if errors:
            raise errors.pop()

    monkeypatch.setattr(home_module, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(home_module, "SHARING_VIOLATION_TIMEOUT_SECONDS", 60)
    home_module.delete_file(SimpleNamespace(unlink=delete_path))
    assert not errors


@pytest.fixture
def no_onnxruntime(monkeypatch):
    monkeypatch.setitem(sys.modules, IMAGE_MODEL.runtime_module, None)


def test_without_onnxruntime_photos_are_read_by_their_metadata(no_onnxruntime, service):
    photo = {"id": "1", "image": encode_photo_with_location()}
    service.observe(photos=[photo])
    assert (analyze_pending_images(service), count_pending_images(service)) == (1, 0)
    stored = service.get_stored("photos")["1"]
    assert (stored["alt"], stored["has_gps"], stored.get("embedding")) == ("Sunday at the lake", True, None)
    warnings = service.post("/v1/suggest/audience", account=ACCOUNT, photo=photo)["warnings"]
    assert "does not look at images" in warnings[0]
    assert service.post("/v1/status")["supports_image_model"] is False


def test_without_onnxruntime_the_image_model_is_not_downloaded(no_onnxruntime, cli, monkeypatch):
    installed_models = []
    monkeypatch.setattr(
        "whosees.cli.model_installation.install_model",
        lambda model, directory, **_: installed_models.append(model.name) or directory,
    )
    monkeypatch.delenv("WHOSEES_MODELS", raising=False)
    for command in ("models", "status", "doctor"):
        assert cli(command).stdout.count("does not look at images") == 1
    assert installed_models == ["potion"]
