"""The audits give what they have found while their jobs still run, and ignore what was never read."""

from concurrent.futures import Future
from unittest.mock import Mock, patch

from tests.integration.service.test_groups import create_ids
from tests.support.embeddings import create_embedding
from tests.support.service import ACCOUNT
from whosees.recommenders.groups.misfiled import get_cross_validation


def patch_jobs():
    """Return a context manager in which jobs are accepted, and never run."""
    return patch("whosees.service.polling.get_or_start_job", return_value=Mock(future=Future()))


def observe_schools(service, **outlier_fields):
    """Store three groups that each share a school. The first member of A has `outlier_fields` instead."""
    ids = {name: create_ids(name, 15) for name in "ABC"}
    friends = [{"id": id_, "attributes": {"school": [f"School {name}"]}} for name in ids for id_ in ids[name]]
    friends[0] = {"id": ids["A"][0], **outlier_fields}
    service.observe(friends=friends, groups=[{"id": name, "members": ids[name]} for name in ids])
    return ids["A"][0]


def test_partial_audit_of_friends_has_the_findings_of_the_finished_folds(service):
    outlier_id = observe_schools(service, attributes={"school": ["School B"]})
    folds = get_cross_validation(service.store.get_account(ACCOUNT)).run_folds()
    next(folds)
    with patch_jobs():
        empty = service.post("/v1/groups/misfiled", account=ACCOUNT, wait=False)
        partial = service.post("/v1/groups/misfiled", account=ACCOUNT, wait=False, partial=True)
    assert (empty["ready"], empty["friends"]) == (False, [])
    assert (partial["ready"], partial["checked"], partial["total"]) == (False, 9, 45)
    assert [friend["id"] for friend in partial["friends"]] == [outlier_id]
    complete = service.post("/v1/groups/misfiled", account=ACCOUNT)
    assert (complete["ready"], complete["checked"], complete["friends"]) == (True, 45, partial["friends"])


def test_friend_with_an_unread_profile_is_not_misfiled(service):
    ids = {name: create_ids(name, 15) for name in "ABC"}
    okafor_ids = [*ids["A"][:7], *ids["B"]]
    read = [{"id": id_, "attributes": {"school": ["Purdue"]}, "bio": "I like music"} for id_ in ids["A"][1:]]
    named = [
        {"id": id_, "name": "Someone Okafor" if id_ in okafor_ids else "Someone Ito"}
        for name in ids
        for id_ in ids[name]
    ]
    service.observe(friends=named, groups=[{"id": name, "members": ids[name]} for name in ids])
    service.observe(friends=read)
    assert service.post("/v1/groups/misfiled", account=ACCOUNT)["friends"] == []


def test_partial_audit_of_photos_has_confidential_images(service):
    public = {"view": {"allow": ["public"]}}
    photos = [
        {"id": name, "embedding": create_embedding(name), "access": public}
        for name in ("a passport", "a dog")
    ]
    service.observe(photos=photos)
    service.poll_until_ready("/v1/view-as")
    with patch_jobs():
        assert service.post("/v1/audit", account=ACCOUNT)["findings"] == []
        partial = service.post("/v1/audit", account=ACCOUNT, partial=True)
    assert (partial["ready"], partial["checked"]) == (False, 2)
    assert [finding["photo"]["id"] for finding in partial["findings"]] == ["a passport"]
