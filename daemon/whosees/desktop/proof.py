"""HMAC proofs that the daemon knows the token, without transmitting it."""

import hmac

from whosees_schema.daemon import Pairing


def compute_proof(pairing: Pairing, nonce: str) -> str:
    """Return the hexadecimal HMAC-SHA256 of `nonce` and `pairing.url`, keyed by `pairing.token`."""
    # Including the URL prevents a program on an old port from relaying a proof from the daemon's new port.
    return hmac.new(pairing.token.encode(), f"{nonce} {pairing.url}".encode(), "sha256").hexdigest()


def verify_proof(proof: str, pairing: Pairing, nonce: str) -> bool:
    """Return whether `proof` is valid for `pairing` and `nonce`, comparing in constant time."""
    return hmac.compare_digest(proof.encode(), compute_proof(pairing, nonce).encode())
