"""Scheduling, exclusive work and background jobs. Events control the order, so no test depends on timing."""

import threading
from concurrent.futures import Future
from contextlib import closing

import pytest

from tests.support.service import ACCOUNT, Service
from whosees.errors import NotFoundError, UnavailableError
from whosees.service.jobs import Job, get_or_start_job, wait_for_job
from whosees.service.routes import INTERACTIVE_ROUTES, start_request
from whosees.service.runner import JobRunner, Priority
from whosees.service.steps import Wait, run_exclusively, run_steps
from whosees.service.warm_up import list_warm_up_requests
from whosees.store.account import Account
from whosees.store.store import Store
from whosees.system.word_caches import cache_words
from whosees_schema.audiences import SUGGEST_AUDIENCE
from whosees_schema.groups import SUGGEST_GROUPS
from whosees_schema.observation import OBSERVE, Friend, Observation

TIMEOUT_SECONDS = 60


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

    service = Service(call_route)
    service.observe(
        friends=[{"id": "bea"}],
        groups=[{"id": "family", "members": ["bea"]}],
        photos=[{"id": "photo", "tags": ["beach"], "access": {"view": {"allow": ["group:family"]}}}],
    )
    return service


def suggest_group_ids(client):
    response = client.post("/v1/suggest/groups", account=ACCOUNT, friend={"id": "new"})
    return [group["id"] for group in response["groups"]]


def test_tasks_run_by_priority_between_the_steps_of_a_long_task(runner):
    order = []

    def run_long_task(_):
        order.append("first step")
        for priority in reversed(Priority):
            runner.submit(lambda _, name=priority.name: order.append(name), priority)
        yield None
        order.append("second step")

    runner.submit(run_long_task).result(TIMEOUT_SECONDS)
    runner.submit(lambda _: None, Priority.BACKGROUND).result(TIMEOUT_SECONDS)
    assert order == ["first step", "INTERACTIVE", "NORMAL", "second step", "BACKGROUND"]


def test_a_wait_ends_with_its_future_or_its_timeout(runner):
    awaited = Future()

    def wait_for_future(timeout_seconds):
        yield Wait(awaited, timeout_seconds)
        return awaited.done()

    unbounded = runner.submit(lambda _: wait_for_future(None))
    assert runner.submit(lambda _: wait_for_future(0.01)).result(TIMEOUT_SECONDS) is False
    awaited.set_result(None)
    assert unbounded.result(TIMEOUT_SECONDS) is True


def test_exclusive_work_delays_writes_but_not_suggestions(runner, client):
    started, release = threading.Event(), threading.Event()

    def delete_account(fork):
        fork.delete_account(ACCOUNT)
        started.set()
        assert release.wait(TIMEOUT_SECONDS)

    deletion = runner.submit(lambda _: run_exclusively(delete_account, uses_accounts=True))
    assert started.wait(TIMEOUT_SECONDS)
    observation = Observation(ACCOUNT, friends=[Friend("cy")])
    write = runner.submit(lambda store: start_request(store, OBSERVE, observation))
    assert suggest_group_ids(client) == ["family"]
    assert not write.done()
    release.set()
    deletion.result(TIMEOUT_SECONDS)
    assert suggest_group_ids(client) == []
    write.result(TIMEOUT_SECONDS)
    assert list(client.get_stored("friends")) == ["cy"]


def test_failed_exclusive_work_leaves_the_store_usable(client):
    with pytest.raises(NotFoundError):
        client.post("/v1/forget", account=ACCOUNT, friend="nobody")
    assert list(client.get_stored("friends")) == ["bea"]


def test_models_that_were_in_use_are_fitted_again_before_forgetting_responds(runner, client):
    suggest_group_ids(client)
    client.post("/v1/suggest/audience", account=ACCOUNT, photo={"id": "new"})
    client.post("/v1/forget", account=ACCOUNT, photo="photo")
    requests = runner.submit(list_warm_up_requests).result(TIMEOUT_SECONDS)
    assert {route for route, _ in requests} == {SUGGEST_GROUPS, SUGGEST_AUDIENCE}


def test_forgetting_cancels_jobs_and_clears_word_caches(client):
    started, computed_words = threading.Event(), []
    cache_word = cache_words(8)(computed_words.append)

    def run_forever():
        while True:
            cache_word("secret")
            yield 0.5
            started.set()

    job = Job(run_forever)
    try:
        assert started.wait(TIMEOUT_SECONDS)
        assert job.progress == 0.5
        client.post("/v1/forget", everything=True)
        assert job.future.done()
    finally:
        job.cancel()
    with pytest.raises(UnavailableError, match="erased"):
        job.get_result()
    cache_word("secret")
    assert computed_words == ["secret", "secret"]


def test_forgetting_ends_an_uploaded_import(client):
    progress = client.post("/v1/import/start", files=[{"name": "contacts.vcf", "size": 100}])
    client.post("/v1/forget", everything=True)
    with pytest.raises(NotFoundError, match="import has ended"):
        client.post("/v1/import/step", job=progress["job"])


@pytest.mark.parametrize("error_type", [MemoryError, TimeoutError])
def test_failed_background_job_runs_again(service, error_type):
    account, errors = Account(ACCOUNT), [error_type()]

    def compute_result():
        if errors:
            raise errors.pop()
        return 42

    def run_cached_job():
        job = get_or_start_job(account, "job", 1, lambda: Job(compute_result))
        return run_steps(service.store, wait_for_job(job))

    with pytest.raises(error_type):
        run_cached_job()
    assert run_cached_job() == 42
