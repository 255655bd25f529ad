"""Calls the running daemon. It uses `http.client` since aiohttp takes too long to import for a command."""

import secrets
from http.client import HTTPConnection, HTTPException, HTTPMessage

import msgspec

from whosees.desktop.pairing_files import read_pairing_file
from whosees.desktop.proof import verify_proof
from whosees.errors import BadInputError, UnavailableError, WhoseesError, get_error_class
from whosees.i18n import encode_json
from whosees.system.home import Home
from whosees_schema.base import MAX_REQUEST_BYTES, Message, Route
from whosees_schema.daemon import HELLO, ErrorResponse, HelloRequest, Pairing

# The timeout of the handshake, which waits while the daemon restarts or leaves standby. Chosen by judgement.
HELLO_TIMEOUT_SECONDS = 10
# Headers of the response to the handshake. Unlike new fields, they do not make older clients reject it.
VERSION_HEADER = "Whosees-Version"
INSTALLATION_HEADER = "Whosees-Installation"


class Client:
    """A synchronous client of the daemon at `pairing.url`.

    `find_running` sets the daemon's `version` and `installation_id`, which version 0.1.0 does not report.
    """

    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing
        self.version: str | None = None
        self.installation_id: str | None = None

    @classmethod
    def find_running(cls, home: Home) -> Client | None:
        """Return a client of the daemon of `home` if it proves that it knows the token, else None.

        The proof is needed because a killed daemon leaves a stale pairing file.
        """
        if not (pairing := read_pairing_file(home)):
            return None
        client, nonce = cls(pairing), secrets.token_hex(16)
        try:
            response, headers = client._post_request(HELLO, HelloRequest(nonce), {}, HELLO_TIMEOUT_SECONDS)
        except WhoseesError, msgspec.DecodeError, UnicodeError:
            return None
        client.version, client.installation_id = headers[VERSION_HEADER], headers[INSTALLATION_HEADER]
        return client if verify_proof(response.proof, client.pairing, nonce) else None

    def call[Request: Message, Response: Message](
        self, route: Route[Request, Response], request: Request
    ) -> Response:
        """Send `request` to `route` and return the response. An error response raises its WhoseesError."""
        return self._post_request(route, request, {"Authorization": f"Bearer {self.pairing.token}"}, None)[0]

    def _post_request[Request: Message, Response: Message](
        self,
        route: Route[Request, Response],
        request: Request,
        headers: dict[str, str],
        timeout_seconds: float | None,
    ) -> tuple[Response, HTTPMessage]:
        content = _encode_request(request)
        connection = HTTPConnection(self.pairing.url.removeprefix("http://"), timeout=timeout_seconds)
        try:
            connection.request("POST", route.path, content, headers)
            response = connection.getresponse()
            body = response.read()
        except (OSError, HTTPException) as error:
            raise UnavailableError("daemon_down", "The daemon stopped answering.") from error
        finally:
            connection.close()
        if response.status != 200:
            detail = msgspec.json.decode(body, type=ErrorResponse).error
            raise get_error_class(response.status)(detail.code, detail.message)
        return msgspec.json.decode(body, type=route.response), response.headers


def _encode_request(request: Message) -> bytes:
    content = encode_json(request)
    # The daemon rejects it too, but by closing the connection while the client is still sending.
    if len(content) > MAX_REQUEST_BYTES:
        raise BadInputError("too_large", f"A request may hold at most {MAX_REQUEST_BYTES // 2**20} MiB.")
    return content
