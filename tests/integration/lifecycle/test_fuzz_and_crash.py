"""Short, seeded runs of the crash benchmark and the fuzzers. Importers: see test_export_properties.py."""

import itertools
import subprocess
import sys

import pytest

from tests.fuzz import routes, rules
from tests.support.service import ROOT


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.slow
def test_sigkill_loses_no_acknowledged_write():
    # A subprocess, because a fork of this one would inherit other tests' threads and locks.
    command = [sys.executable, "-m", "tests.benchmarks.kills", "8"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.stdout.startswith("8 kills lost nothing"), result.stderr


@pytest.mark.slow
def test_generated_requests_get_no_500(daemon):
    statuses, failed, _ = routes.run(daemon, 500, seed=1)
    assert not failed
    assert {status for _, status in statuses} == {200, 400, 404}


def test_mutated_rules_are_parsed_or_rejected():
    assert set(map(rules.try_parse, itertools.islice(rules.generate_rules(2), 2000))) == {True, False}
