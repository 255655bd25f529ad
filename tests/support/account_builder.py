"""A small fixture account, and a builder that adds photos to it."""

import pytest

from tests.support.service import ACCOUNT
from whosees.models.potion import TEXT_MODEL
from whosees.system.home import Home

needs_model = pytest.mark.skipif(
    not TEXT_MODEL.is_installed(Home.from_environment().models),
    reason="the word model is missing: run `whosees models`",
)

FRIENDS = [
    {"id": "bea", "name": "Bea", "attributes": {"school": ["Art School"], "age": ["31"]}},
    {"id": "cy", "name": "Cy", "attributes": {"school": ["Purdue"], "age": ["17"]}},
    {"id": "di", "name": "Di", "attributes": {"School": ["art school"], "city": ["Paris"]}},
    {"id": "ed", "name": "Ed"},
]
GROUPS = [
    {"id": "fam", "name": "Family", "members": ["bea", "cy"], "complete": True},
    {"id": "work", "name": "Work", "members": ["di"], "complete": True},
    {"id": "club", "name": "Chess club", "members": ["di", "ed"], "complete": True},
]
SCENERY = ["sunset", "lake", "mountain", "forest", "river", "sky", "bridge", "flower", "cloud"]


def create_rule(*allow, deny=()):
    return {"allow": list(allow), "deny": list(deny)}


class AccountBuilder:
    """Posts requests for one `account` to a `Service`."""

    def __init__(self, service, account=ACCOUNT):
        self.service, self.account, self._photo_count = service, account, 0

    def observe(self, **fields):
        self.service.observe(account=self.account, **fields)
        return self

    def post(self, path, **body):
        return self.service.post(path, account=self.account, **body)

    def add_photos(self, tags, *allow, deny=(), count=1, other_access=None, **fields):
        """Add `count` photos whose view rule is `allow` minus `deny`; `other_access` holds other rules."""
        access = {"view": create_rule(*allow, deny=deny), **(other_access or {})}
        ids = range(self._photo_count, self._photo_count + count)
        self._photo_count += count
        self.observe(photos=[{"id": f"p{index}", "tags": tags, "access": access, **fields} for index in ids])

    def set_topics(self, **topics):
        return self.service.post("/v1/profile/change", topics=topics)

    def suggest_audience(self, *tags, method="auto", current=None, **photo):
        photo = {"id": "new", "tags": list(tags), **photo}
        return self.post("/v1/suggest/audience", photo=photo, method=method, current=current)

    def suggest_view_rule(self, *tags, **options):
        return self.suggest_audience(*tags, **options)["access"]["view"]
