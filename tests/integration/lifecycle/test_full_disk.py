"""On a full disk the daemon reports the cause, loses no write, and recovers when space is freed."""

import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.service import Service, build_environment, run_daemon, wait_until
from whosees.desktop.client import Client
from whosees.errors import UnavailableError
from whosees.store.store import Store

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's mounts and limits")

MEBIBYTE = 2**20
UNSHARE_COMMAND = ["unshare", "--map-root-user", "--mount"]


@contextmanager
def run_on_small_disk(home):
    """Yield a daemon whose store is on a nearly full private tmpfs, and a function that frees space."""
    mount = [
        *UNSHARE_COMMAND,
        "sh",
        "-c",
        f'mount -t tmpfs -o size={8 * MEBIBYTE} tmpfs "$0" && exec "$@"',
        home.data,
    ]
    home.data.mkdir(parents=True)
    if not shutil.which("unshare") or subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("this system lets no user mount a file system of their own")
    process = subprocess.Popen(
        [*mount, sys.executable, "-m", "whosees", "serve"], env=build_environment(home)
    )
    try:
        daemon = Service(wait_until(lambda: Client.find_running(home)).call)
        disk = Path(f"/proc/{process.pid}/root{home.data}")
        (disk / "filler").write_bytes(bytes(7 * MEBIBYTE))
        yield daemon, (disk / "filler").unlink
        assert "disk_full" in [finding["code"] for finding in daemon.post("/v1/diagnose")["findings"]]
        # Copy the files out of the tmpfs in the state that a kill leaves.
        for file in disk.iterdir():
            (home.data / file.name).write_bytes(file.read_bytes())
    finally:
        process.kill()
        process.wait()


@contextmanager
def run_with_quota(home):
    with run_daemon(home) as daemon:
        pid, limit = daemon.process.pid, resource.RLIMIT_FSIZE
        original_limits = resource.prlimit(pid, limit)
        resource.prlimit(pid, limit, (MEBIBYTE, original_limits[1]))
        yield daemon, lambda: resource.prlimit(pid, limit, original_limits)


@pytest.mark.parametrize("is_space_freed", [False, True])
@pytest.mark.parametrize(
    ("disk", "cause"), [(run_on_small_disk, "disk is full"), (run_with_quota, "quota is used up")]
)
@pytest.mark.slow
def test_a_full_disk_is_reported_and_acknowledged_writes_survive(home, disk, cause, is_space_freed):
    acknowledged = []

    def write_friend():
        daemon.observe(friends=[{"id": str(len(acknowledged)), "bio": "x" * 50_000}])
        acknowledged.append(str(len(acknowledged)))

    with disk(home) as (daemon, free_space):
        with pytest.raises(UnavailableError, match=f"{cause}.*Nothing was lost"):
            for _ in range(200):
                write_friend()
        assert list(daemon.get_stored("friends")) == acknowledged != []
        if is_space_freed:
            free_space()
            write_friend()
    with Store(home) as store:
        store.verify_integrity()
        assert list(Service.from_store(store).get_stored("friends")) == acknowledged
