"""Requests with a file whose metadata exceeds a limit or crashes the metadata process."""

import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.image_files import (
    analyze_pending_images,
    build_photo,
    count_pending_images,
    create_overlapping_tiff,
    encode_base64,
)
from tests.support.service import ACCOUNT, wait_until
from whosees.errors import BadInputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_DATA limits mmap only on Linux")


def suggest_audience(service, photo):
    return service.post("/v1/suggest/audience", account=ACCOUNT, photo=photo)


def test_overlapping_fields_are_refused_without_a_model_and_outside_the_daemon(daemon):
    image = encode_base64(create_overlapping_tiff())
    with pytest.raises(BadInputError, match="its metadata cannot be read"):
        daemon.post("/v1/inspect/image", image=image)
    with pytest.raises(BadInputError, match=r"Cannot read a\.tif\. The image is damaged"):
        suggest_audience(daemon, {"id": "1", "file_name": "a.tif", "image": image})
    assert not any("exiv2" in region.path for region in psutil.Process(daemon.process.pid).memory_maps())


def test_a_pending_image_with_overlapping_fields_is_dropped_before_it_is_decoded(service, stub_model):
    service.observe(photos=[{"id": "1", "image": encode_base64(create_overlapping_tiff())}])
    assert (analyze_pending_images(service), count_pending_images(service)) == (1, 0)
    assert service.store.image_analyzer.worker_process_id is None


def test_overlapping_fields_that_only_the_decoder_reads_are_refused(service, stub_model):
    # Exiv2 skips a directory of this many fields, so the file reaches Pillow.
    image = encode_base64(create_overlapping_tiff(field_count=600))
    response = service.post("/v1/inspect/image", image=image, analyze=True)
    assert response["analysis_error_code"] == "damaged_image"


def test_suggestions_are_served_while_metadata_is_read_and_after_a_crash(daemon):
    suggest_audience(daemon, build_photo("1"))
    daemon_process = psutil.Process(daemon.process.pid)
    (process,) = daemon_process.children()
    process.suspend()
    with ThreadPoolExecutor() as executor:
        try:
            thread_ids = {thread.id for thread in daemon_process.threads()}
            future = executor.submit(suggest_audience, daemon, build_photo("1"))
            # The watchdog thread exists while a response is awaited.
            wait_until(lambda: {thread.id for thread in daemon_process.threads()} - thread_ids)
            assert suggest_audience(daemon, {"id": "2"})["subjects"]
            assert not future.done()
        finally:
            process.kill()
    assert future.result()["unsure"]
    assert "not looked at. The metadata process exited" in future.result()["warnings"][0]
    assert daemon.post("/v1/inspect/image", image=build_photo("1")["image"])["keywords"] == []
