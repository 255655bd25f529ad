"""Reads the image files of a command in its own process, where no request size limit applies."""

from collections.abc import Iterable
from contextlib import closing
from typing import BinaryIO

from whosees.images.analyzer import ImageAnalyzer
from whosees.images.formats import SIGNATURE_BYTES, has_image_signature
from whosees.service.images.inspection import inspect_image, raise_if_refused
from whosees.service.steps import run_steps
from whosees.system.home import Home
from whosees_schema.audiences import ImageMetadata


def inspect_files(files: Iterable[BinaryIO]) -> list[ImageMetadata]:
    """Return the metadata and analysis of each of `files`. Raises BadInputError if an image is refused."""
    results = []
    with closing(ImageAnalyzer(Home.from_environment().models)) as analyzer:
        for file in files:
            data = file.read(SIGNATURE_BYTES)
            # Another kind of file, such as a video, may not fit in memory.
            if has_image_signature(data):
                data += file.read()
            results.append(run_steps(None, inspect_image(analyzer, data)))
            raise_if_refused(results[-1], file.name)
    return results
