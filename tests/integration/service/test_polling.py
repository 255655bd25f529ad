"""Routes that wait for a job."""

from concurrent.futures import Future
from unittest.mock import patch

import pytest

from whosees.service import jobs


@pytest.mark.parametrize("path", ["/v1/groups/misfiled", "/v1/groups/drafts"])
def test_unknown_account_needs_no_job(service, path):
    with patch.object(jobs._executor, "submit", side_effect=lambda *_: Future()):
        assert service.post(path, account="unknown.example/ada")["ready"]
