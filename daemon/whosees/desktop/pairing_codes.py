"""Pairing by a code that the user copies, for a browser that cannot start the native host."""

import base64
import secrets
import textwrap
import time
from collections.abc import Callable

import msgspec

from whosees.desktop.proof import compute_proof, verify_proof
from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.system.home import Home, write_private_file
from whosees_schema.base import Empty
from whosees_schema.daemon import ClaimRequest, ClaimResponse, Pairing, PairingCode

# How long a pairing code is valid. Chosen by judgement.
CODE_LIFETIME_SECONDS = 300


class PairingCodes:
    """Holds one valid code at a time. The claim never contains it: both sides send an HMAC proof instead."""

    def __init__(self, home: Home, pairing: Pairing, clock: Callable[[], float] = time.time) -> None:
        self._home, self._pairing, self._clock = home, pairing, clock
        self._code: Pairing | None = None
        self._expires_at = 0.0

    async def create_code(self, _: Empty) -> PairingCode:
        """Return a new pairing code, and invalidate the previous one."""
        # With 80 bits no attempt limit is needed; a page could exhaust such a limit to lock the user out.
        secret = base64.b32encode(secrets.token_bytes(10)).decode()
        self._code, self._expires_at = (
            Pairing(self._pairing.url, secret),
            self._clock() + CODE_LIFETIME_SECONDS,
        )
        return PairingCode(
            "-".join([str(self._pairing.port), *textwrap.wrap(secret, 4)]), CODE_LIFETIME_SECONDS
        )

    async def claim_code(self, claim: ClaimRequest) -> ClaimResponse:
        """Consume the code that `claim` proves, and return the pairing. Raises BadInputError if it is
        invalid.
        """
        code = self._code
        if code is None or self._clock() > self._expires_at or not verify_proof(claim.proof, code, "claim"):
            raise BadInputError("bad_code", create_text("pairing_code_invalid"))
        write_private_file(self._home.persistent_pairing_file, msgspec.json.encode(self._pairing))
        self._code = None
        return ClaimResponse(self._pairing, compute_proof(code, f"granted {self._pairing.token}"))


def load_persistent_pairing(home: Home) -> Pairing | None:
    """Return the pairing of `home` that browsers obtained by code, or None if there is none."""
    try:
        return msgspec.json.decode(home.persistent_pairing_file.read_bytes(), type=Pairing)
    except FileNotFoundError, msgspec.DecodeError:
        return None
