"""The native messaging host, which browsers start only for this extension."""

import struct
import sys

import msgspec

from whosees.desktop.daemon_process import ensure_daemon
from whosees.errors import WhoseesError, translate_os_error
from whosees.i18n import encode_json
from whosees.system.home import Home
from whosees_schema.daemon import ErrorDetail, ErrorResponse

LENGTH_PREFIX = struct.Struct("=I")


def main() -> None:
    """Read one length-prefixed message, start the daemon if needed, and write its pairing or an error."""
    (length,) = LENGTH_PREFIX.unpack(sys.stdin.buffer.read(LENGTH_PREFIX.size))
    sys.stdin.buffer.read(length)
    try:
        response = msgspec.json.encode(ensure_daemon(Home.from_environment()).pairing)
    except (WhoseesError, OSError) as failure:
        error = failure if isinstance(failure, WhoseesError) else translate_os_error(failure)
        response = encode_json(ErrorResponse(ErrorDetail(error.code, error.message)), with_codes=True)
    sys.stdout.buffer.write(LENGTH_PREFIX.pack(len(response)) + response)


if __name__ == "__main__":
    main()
