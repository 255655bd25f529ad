"""The image worker's lifecycle, with a stub model whose embedding is the image's mean colour."""

import io
import time
from contextlib import ExitStack, closing

import numpy as np
import psutil
import pytest
from PIL import Image

from tests.support.image_files import create_png, install_stub_model
from whosees.errors import BadInputError, UnavailableError
from whosees.images.analyzer import ImageAnalyzer, Priority
from whosees.models.registry import IMAGE_MODEL, IMAGE_MODEL_FILE


def embed_color(analyzer, color):
    response = analyzer.submit_image(create_png(color), Priority.INTERACTIVE).result()
    return np.frombuffer(response.embedding, "<f2")[:3].tolist()


def wait_until(predicate):
    deadline = time.monotonic() + 60
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def suspend_worker_during_request(analyzer):
    """Return the suspended worker process, and the future of the request that is blocked on it."""
    embed_color(analyzer, "red")
    worker = psutil.Process(analyzer.worker_process_id)
    worker.suspend()
    future = analyzer.submit_image(create_png("red"), Priority.BACKGROUND)
    wait_until(future.running)
    return worker, future


@pytest.fixture
def create_analyzer(tmp_path):
    install_stub_model(tmp_path)
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(ImageAnalyzer(tmp_path, **options)))


def test_worker_starts_on_demand_exits_when_idle_and_restarts(create_analyzer):
    analyzer = create_analyzer(idle_timeout_seconds=0.05)
    assert analyzer.worker_process_id is None
    assert embed_color(analyzer, "red") == [1, 0, 0]
    wait_until(lambda: analyzer.worker_process_id is None)
    assert embed_color(analyzer, "blue") == [0, 0, 1]


def test_refused_file_keeps_the_preloaded_worker(create_analyzer):
    analyzer = create_analyzer()
    analyzer.preload_model()
    wait_until(lambda: analyzer.worker_process_id)
    process_id = analyzer.worker_process_id
    for data in (b"", create_png("red")[:-40]):
        with pytest.raises(BadInputError):
            analyzer.submit_image(data, Priority.BACKGROUND).result()
    response = analyzer.submit_image(create_png("red"), Priority.BACKGROUND).result()
    assert Image.open(io.BytesIO(response.thumbnail)).size == (192, 128)
    assert analyzer.worker_process_id == process_id


def test_interactive_request_precedes_queued_background_requests(create_analyzer):
    analyzer, completed = create_analyzer(), []
    worker, _ = suspend_worker_during_request(analyzer)
    futures = []
    for index, priority in enumerate([Priority.BACKGROUND] * 3 + [Priority.INTERACTIVE]):
        futures.append(analyzer.submit_image(create_png("red"), priority))
        futures[-1].add_done_callback(lambda _, index=index: completed.append(index))
    futures[1].cancel()
    worker.resume()
    wait_until(lambda: len(completed) == 4)
    assert completed == [1, 3, 0, 2]


def test_crash_fails_only_the_running_request(create_analyzer):
    analyzer = create_analyzer()
    worker, future = suspend_worker_during_request(analyzer)
    worker.kill()
    with pytest.raises(UnavailableError, match="exited with code") as raised:
        future.result()
    assert raised.value.code == "image_worker_failed"
    assert embed_color(analyzer, "blue") == [0, 0, 1]


def test_unresponsive_worker_is_killed(create_analyzer):
    analyzer = create_analyzer(response_timeout_seconds=0.001)
    with pytest.raises(UnavailableError, match=r"did not respond within 0\.001 seconds"):
        embed_color(analyzer, "red")
    assert analyzer.worker_process_id is None


def test_close_fails_running_queued_and_later_requests(create_analyzer):
    analyzer = create_analyzer()
    worker, running = suspend_worker_during_request(analyzer)
    queued = analyzer.submit_image(create_png("red"), Priority.BACKGROUND)
    analyzer.close()
    later = analyzer.submit_image(create_png("red"), Priority.BACKGROUND)
    assert {future.exception().code for future in (running, queued, later)} == {"image_analyzer_closed"}
    assert not worker.is_running()


def test_model_can_be_installed_after_the_analyzer_starts(tmp_path):
    with closing(ImageAnalyzer(tmp_path)) as analyzer:
        with pytest.raises(UnavailableError, match="image model is not installed"):
            embed_color(analyzer, "red")
        install_stub_model(tmp_path)
        assert embed_color(analyzer, "red") == [1, 0, 0]


def test_corrupt_model_file_gives_a_load_error(create_analyzer, tmp_path):
    (IMAGE_MODEL.get_directory(tmp_path) / IMAGE_MODEL_FILE).write_bytes(b"corrupt")
    with pytest.raises(UnavailableError, match="Cannot load the image model") as raised:
        embed_color(create_analyzer(), "red")
    assert raised.value.code == "image_model_failed"
