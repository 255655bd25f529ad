"""Re-executes the daemon in the same process, with the same socket and token. POSIX only.

That loads an upgraded installation, and is the only way to return all of the heap to the system.
Connections wait in the socket's backlog meanwhile.
"""

import importlib
import os
import select
import socket
import sys
from typing import Literal, NoReturn

import msgspec

from whosees.system.processes import get_python_command
from whosees_schema.daemon import Pairing

CAN_RESTART = sys.platform != "win32"

# Names the file descriptor of the pipe that holds the encoded `Handover`.
_HANDOVER_VARIABLE = "WHOSEES_HANDOVER_FD"
# Imported before standby, so that the first request does not wait for them. With the remaining modules
# the process would exceed 100 MB: see tests/benchmarks/idle.py.
_PRELOADED_MODULES = ("aiohttp.web", "scipy.sparse", "whosees.store.store")


class Handover(msgspec.Struct):
    """The state that survives a restart. A later version decodes it, so a new field needs a default.

    `key` is the store key and its location, since the keyring may have been locked after it was read.
    With `is_standby`, the new daemon loads nothing until a client connects.
    """

    listener_descriptor: int
    pairing: Pairing
    key: tuple[str, Literal["keyring", "file"]] | None = None
    is_standby: bool = False


def restart_daemon(handover: Handover) -> NoReturn:
    """Replace this process by `whosees serve`, which receives `handover`. Close the store first."""
    read_descriptor, write_descriptor = os.pipe()
    os.write(write_descriptor, msgspec.json.encode(handover))
    os.close(write_descriptor)
    for descriptor in (read_descriptor, handover.listener_descriptor):
        os.set_inheritable(descriptor, True)
    command = get_python_command("whosees", "serve")
    os.execve(command[0], command, {**os.environ, _HANDOVER_VARIABLE: str(read_descriptor)})


def receive_handover() -> Handover | None:
    """Return what `restart_daemon` passed to this process, or None if it was started in another way."""
    if not (descriptor := os.environ.pop(_HANDOVER_VARIABLE, None)):
        return None
    with os.fdopen(int(descriptor), "rb") as pipe:
        handover = msgspec.json.decode(pipe.read(), type=Handover)
    os.set_inheritable(handover.listener_descriptor, False)
    return handover


def wait_for_connection(listener: socket.socket) -> None:
    """Block, without timers or threads, until a connection to `listener` is pending. It is not accepted."""
    for module in _PRELOADED_MODULES:
        importlib.import_module(module)
    select.select([listener], [], [])
