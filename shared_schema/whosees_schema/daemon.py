"""Pairing with the daemon, its status and its diagnostics."""

from typing import Literal

from .base import Empty, Id, Message, Name, PartialMessage, Route


class Pairing(Message):
    url: str
    token: str

    @property
    def port(self) -> int:
        """The TCP port in `url`."""
        return int(self.url.rpartition(":")[2])


class ErrorDetail(PartialMessage):
    """`choices` are the valid values of an argument that the request lacks, as for `which_account`."""

    code: str
    message: str
    choices: list[str] = []


class ErrorResponse(Message):
    """The body of every error response."""

    error: ErrorDetail


class HelloRequest(Message):
    nonce: Id


class HelloResponse(Message):
    """Hex HMAC-SHA256, under the token, of the nonce, a space and the daemon's own URL."""

    proof: str


class AccountSummary(Message):
    account: str
    site: str | None
    friends: int
    groups: int
    photos: int


class StatusResponse(Message):
    version: str
    store: str
    key_in: Literal["keyring", "file"]
    accounts: list[AccountSummary]
    has_model: bool
    has_image_model: bool = False
    pending_image_count: int = 0
    supports_image_model: bool = True


class PairingCode(Message):
    """The daemon's port, then a secret in groups of four."""

    code: str
    seconds: int


class ClaimRequest(Message):
    """`proof` is as in `HelloResponse`, for the nonce "claim" and keyed by the pairing code's secret."""

    proof: Id


class ClaimResponse(Message):
    """`proof` is that of the nonce "granted TOKEN", under the code's secret."""

    pairing: Pairing
    proof: str


class DiagnoseRequest(PartialMessage):
    """`thorough` reads the whole store. `version` is the client's whosees version."""

    thorough: bool = False
    version: Name | None = None


class Finding(Message):
    """One check's result. `code` is "ok" or an error code, for which `message` gives the cause and fix."""

    check: str
    level: Literal["ok", "warning", "error"]
    code: str
    message: str


class DiagnoseResponse(Message):
    findings: list[Finding]


# The only unauthenticated routes. A client sends nothing else until it has verified the proof.
HELLO = Route("/v1/hello", HelloRequest, HelloResponse)
CLAIM = Route("/v1/pair/claim", ClaimRequest, ClaimResponse)

NEW_CODE = Route("/v1/pair/code", Empty, PairingCode)
# Available even when the store cannot be opened.
DIAGNOSE = Route("/v1/diagnose", DiagnoseRequest, DiagnoseResponse)
STOP = Route("/v1/stop", Empty, Empty)
STATUS = Route("/v1/status", Empty, StatusResponse)
