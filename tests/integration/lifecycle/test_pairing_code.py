import asyncio
import json

import pytest

from tests.support.service import Service
from whosees.desktop.client import Client
from whosees.desktop.daemon_process import ensure_daemon, stop_daemon
from whosees.desktop.pairing_codes import CODE_LIFETIME_SECONDS, PairingCodes, load_persistent_pairing
from whosees.desktop.proof import compute_proof
from whosees.errors import BadInputError
from whosees_schema.base import Empty
from whosees_schema.daemon import CLAIM, ClaimRequest, Pairing


def parse_pairing_code(code):
    port, *secret = code.split("-")
    return Pairing(f"http://127.0.0.1:{port}", "".join(secret))


def build_claim(code):
    return ClaimRequest(compute_proof(parse_pairing_code(code), "claim"))


def test_a_code_is_single_use_and_its_pairing_persists_until_revoked(cli, home):
    code = json.loads(cli("pair", "--code", "--json").stdout)["code"]
    unpaired_client = Client(Pairing(parse_pairing_code(code).url, ""))
    with pytest.raises(BadInputError, match="Authorization"):
        Service(unpaired_client.call).post("/v1/pair/code")
    granted = unpaired_client.call(CLAIM, build_claim(code))
    assert granted.proof == compute_proof(parse_pairing_code(code), f"granted {granted.pairing.token}")
    with pytest.raises(BadInputError, match="wrong, used or too old"):
        unpaired_client.call(CLAIM, build_claim(code))

    stop_daemon(home)
    assert ensure_daemon(home).pairing == granted.pairing
    assert cli("pair", "--revoke").exit_code == 0
    assert ensure_daemon(home).pairing.token != granted.pairing.token


@pytest.mark.parametrize("fault", ["too old", "superseded", "wrong", "for another port"])
def test_an_invalid_code_creates_no_pairing(home, fault):
    now = 0
    codes = PairingCodes(home, Pairing("http://127.0.0.1:1234", "token"), lambda: now)
    code = asyncio.run(codes.create_code(Empty())).code
    now = CODE_LIFETIME_SECONDS + (fault == "too old")
    if fault == "superseded":
        asyncio.run(codes.create_code(Empty()))
    code = {"wrong": f"{code}A", "for another port": f"1{code}"}.get(fault, code)
    with pytest.raises(BadInputError):
        asyncio.run(codes.claim_code(build_claim(code)))
    assert load_persistent_pairing(home) is None
