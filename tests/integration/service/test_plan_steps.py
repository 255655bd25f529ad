from tests.support.service import ACCOUNT


def plan_join(service):
    service.observe(friends=[{"id": "1"}], groups=[{"id": "g", "members": [], "complete": True}])
    service.post("/v1/plans/change", account=ACCOUNT, placements=[{"friend": "1", "join": ["g"]}])


def count_pending_plans(service):
    return service.post("/v1/plans", account=ACCOUNT)["count"]


def test_step_result_is_stored_while_paused_without_other_fields(service):
    plan_join(service)
    service.observe(settings={"paused": True})
    friend = {"id": "1", "name": "Bea", "bio": "Tea", "excluded": False, "fine": True}
    group = {"id": "g", "members": ["1"], "leaving": ["1"], "kept_out": False}
    service.post("/v1/plans/record", account=ACCOUNT, friends=[friend], groups=[group])
    assert service.get_stored("friends") == {"1": {"id": "1", "name": "Bea"}}
    assert service.get_stored("groups") == {"g": {"id": "g", "members": ["1"], "complete": True}}


def test_later_removal_on_the_site_does_not_reopen_an_applied_plan(service):
    plan_join(service)
    service.post(
        "/v1/plans/record", account=ACCOUNT, groups=[{"id": "g", "members": ["1"], "complete": True}]
    )
    service.observe(groups=[{"id": "g", "members": [], "complete": True}])
    assert count_pending_plans(service) == 0
