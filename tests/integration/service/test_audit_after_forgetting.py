"""The audit still reports an excluded friend after they were forgotten."""

from tests.support.service import ACCOUNT


def test_photos_for_all_friends_admit_a_forgotten_excluded_friend(service):
    rules = {
        "friends": {"allow": ["friends"]},
        "automatic": {"allow": ["group:all"]},
        "public": {"allow": ["public"]},
        "denied": {"allow": ["group:all"], "deny": ["person:rex"]},
        "family": {"allow": ["group:family"]},
    }
    service.observe(
        friends=[{"id": "bea", "name": "Bea"}, {"id": "rex", "name": "Rex", "excluded": True}],
        groups=[
            {"id": "all", "name": "Friends", "members": ["bea", "rex"], "automatic": True, "complete": True},
            {"id": "family", "name": "Family", "members": ["bea"], "complete": True},
        ],
        photos=[{"id": id_, "tags": ["sunset"], "access": {"view": rule}} for id_, rule in rules.items()],
    )
    service.post("/v1/forget", account=ACCOUNT, friend="rex")
    findings = service.poll_until_ready("/v1/audit", least=1)["findings"]
    assert {finding["photo"]["id"] for finding in findings} == {"friends", "automatic", "public"}
    assert all("whom you keep out" in finding["reason"] for finding in findings)
    assert "rex" not in str([finding["reason"] for finding in findings]).lower()
