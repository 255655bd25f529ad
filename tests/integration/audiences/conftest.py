import pytest

from tests.support.account_builder import FRIENDS, GROUPS, AccountBuilder


@pytest.fixture
def builder(service):
    """An `AccountBuilder` whose account has `FRIENDS` and `GROUPS`, and no photos."""
    return AccountBuilder(service).observe(friends=FRIENDS, groups=GROUPS)
