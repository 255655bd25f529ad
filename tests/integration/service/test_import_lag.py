"""Suggestions may lag behind a running import, but never behind any other write or a finished import."""

import gc
import threading
import weakref
from contextlib import closing

import msgspec
import pytest

from tests.integration.importers.test_storing import upload_files
from tests.support.service import ACCOUNT, Service, run_whosees, wait_until
from whosees.features.photo_features import PhotoFeatureIndex
from whosees.identity.tombstones import create_tombstone
from whosees.recommenders.audiences import context
from whosees.recommenders.groups.account_model import AccountGroupModel
from whosees.service.imports import lag
from whosees.service.routes import INTERACTIVE_ROUTES, start_request
from whosees.service.runner import JobRunner, Priority
from whosees.service.warm_up import list_warm_up_requests
from whosees.store.store import Store
from whosees_schema.exclusions import CHANGE_EXCLUSION
from whosees_schema.observation import Friend

TIMEOUT_SECONDS = 60
IMPORTED_LINE = f'{{"account": "{ACCOUNT}", "groups": [{{"id": "imported", "members": ["cy"]}}]}}'


@pytest.fixture
def runner(home):
    with closing(JobRunner(Store(home))) as job_runner:
        yield job_runner


@pytest.fixture
def client(runner):
    def call_route(route, request):
        priority = Priority.INTERACTIVE if route in INTERACTIVE_ROUTES else Priority.NORMAL
        future = runner.submit(lambda store: start_request(store, route, request), priority)
        return future.result(TIMEOUT_SECONDS)

    return fill_and_fit(Service(call_route))


def fill_and_fit(client):
    client.observe(groups=[{"id": "family", "members": ["bea", "dee"]}], photos=build_photos("family", 8))
    assert suggest_group_ids(client) == {"family"}
    assert suggest_audience(client)["allow"] == ["group:family"]
    return client


def build_photos(group_id, count):
    access = {"view": {"allow": [f"group:{group_id}"]}}
    return [{"id": f"{group_id} {index}", "tags": [group_id], "access": access} for index in range(count)]


def suggest_group_ids(client):
    response = client.post("/v1/suggest/groups", account=ACCOUNT, friend={"id": "new"})
    return {group["id"] for group in response["groups"]}


def suggest_audience(client, tag="family"):
    response = client.post("/v1/suggest/audience", account=ACCOUNT, photo={"id": "new", "tags": [tag]})
    return response["access"]["view"]


def import_group(client, group_id="imported", account=ACCOUNT, may_lag=True):
    groups = [{"id": group_id, "members": ["cy"]}]
    observation = {"account": account, "groups": groups, "photos": build_photos(group_id, 20)}
    client.post("/v1/import/batch", observation=observation, may_lag=may_lag)


def test_batches_are_stored_at_once_and_reflected_when_the_import_ends(client):
    import_group(client, "first")
    import_group(client, "second")
    assert set(client.get_stored("groups")) == {"family", "first", "second"}
    assert suggest_group_ids(client) == {"family"}
    assert "group:second" not in suggest_audience(client, "second")["allow"]
    client.post("/v1/import/end")
    assert suggest_group_ids(client) == {"family", "first", "second"}
    assert suggest_audience(client, "second")["allow"] == ["group:second"]


def test_a_batch_without_may_lag_is_reflected_at_once(client):
    import_group(client, may_lag=False)
    assert suggest_group_ids(client) == {"family", "imported"}


@pytest.mark.parametrize("account", [ACCOUNT, "hub.example/other"])
def test_an_import_fits_nothing_on_the_service_thread(client, monkeypatch, account):
    thread_names = []

    def record_thread(owner, name, is_fitting=lambda *_: True):
        method = getattr(owner, name)

        def call_method(*arguments):
            if is_fitting(*arguments):
                thread_names.append(threading.current_thread().name)
            return method(*arguments)

        monkeypatch.setattr(owner, name, call_method)

    record_thread(AccountGroupModel, "__init__")
    record_thread(PhotoFeatureIndex, "apply_changes", lambda index: index.revision != index.matrices.revision)
    record_thread(context, "compute_topic_evidence")
    for send_request in (
        lambda: import_group(client, account=account),
        lambda: client.post("/v1/import/end"),
    ):
        send_request()
        suggest_group_ids(client)
        suggest_audience(client)
    assert set(thread_names) == {"exclusive_0"}


def test_an_observation_during_an_import_is_reflected_before_and_after_its_end(client):
    import_group(client)
    client.observe(groups=[{"id": "choir", "members": ["eve"]}], photos=build_photos("choir", 20))
    assert suggest_group_ids(client) == {"family", "choir"}
    assert suggest_audience(client, "choir")["allow"] == ["group:choir"]
    client.post("/v1/import/end")
    assert suggest_group_ids(client) == {"family", "choir", "imported"}


def test_an_observation_that_repeats_an_imported_record_is_reflected(client):
    import_group(client)
    client.observe(groups=[{"id": "imported", "members": ["cy"]}])
    assert suggest_group_ids(client) == {"family", "imported"}


def test_an_exclusion_during_an_import_is_reflected_and_keeps_the_models_fitted(runner, client):
    import_group(client)
    client.post(CHANGE_EXCLUSION.path, account=ACCOUNT, friend="bea", excluded=True)
    assert len(runner.submit(list_warm_up_requests).result(TIMEOUT_SECONDS)) == 2
    audience = suggest_audience(client)
    assert "group:family" not in audience["allow"] or "person:bea" in audience["deny"]


def test_an_abandoned_import_is_reflected_after_the_timeout(runner, client, monkeypatch):
    monkeypatch.setattr(lag, "BATCH_TIMEOUT_SECONDS", 0.01)
    runner.submit(lag.expire_import_lag)
    import_group(client)
    wait_until(lambda: suggest_group_ids(client) == {"family", "imported"})


def test_forgetting_drops_the_snapshot(runner, client):
    import_group(client)
    snapshot = runner.submit(lambda store: weakref.ref(store.snapshots.accounts[ACCOUNT]))
    snapshot_reference = snapshot.result(TIMEOUT_SECONDS)
    client.post("/v1/forget", account=ACCOUNT)
    assert suggest_group_ids(client) == set()
    gc.collect()
    assert snapshot_reference() is None


def test_an_upload_lags_until_its_report(client):
    group_ids_by_step = []

    def record_group_ids():
        group_ids_by_step.append((set(client.get_stored("groups")), suggest_group_ids(client)))

    upload_files(client, {"export.jsonl": IMPORTED_LINE.encode()}, record_group_ids)
    assert group_ids_by_step[-1] == ({"family", "imported"}, {"family"})
    assert suggest_group_ids(client) == {"family", "imported"}


def test_the_import_command_is_reflected_when_it_exits(home, daemon, tmp_path):
    fill_and_fit(daemon)
    (path := tmp_path / "export.jsonl").write_text(IMPORTED_LINE)
    run_whosees(home, "import", path, check=True)
    assert suggest_group_ids(daemon) == {"family", "imported"}


@pytest.mark.parametrize("path", ["/v1/observe", "/v1/import/batch"])
def test_tombstones_vacuum_off_the_service_thread(client, monkeypatch, path):
    thread_names, purge_deleted_data = [], Store.purge_deleted_data

    def record_thread(store):
        thread_names.append(threading.current_thread().name)
        purge_deleted_data(store)

    monkeypatch.setattr(Store, "purge_deleted_data", record_thread)
    tombstone = msgspec.to_builtins(create_tombstone(Friend("bea")))
    observation = {"account": ACCOUNT, "settings": {"forgotten": [tombstone]}}
    client.post(path, **(observation if path == "/v1/observe" else {"observation": observation}))
    assert list(client.get_stored("friends")) == ["dee"]
    assert thread_names == ["exclusive_0"]
