"""Reads an image for a request that waits for it. Other requests are served meanwhile."""

from whosees.errors import BadInputError, WhoseesError
from whosees.i18n import create_text
from whosees.images.analyzer import ImageAnalyzer, Priority
from whosees.images.formats import SUPPORTED_FORMAT_NAMES, has_image_signature
from whosees.service.steps import Steps, Wait
from whosees_schema.audiences import ImageMetadata


def read_file_metadata(
    analyzer: ImageAnalyzer, data: bytes, priority: Priority = Priority.INTERACTIVE
) -> Steps[ImageMetadata]:
    """Return the keywords, caption and GPS flag of the file `data`, read by `analyzer` at `priority`.

    Raises BadInputError if they exceed the memory limit, and UnavailableError after a crash or a timeout.
    """
    if not has_image_signature(data):
        return ImageMetadata([], False)
    future = analyzer.submit_metadata_request(data, priority)
    yield Wait(future)
    metadata = future.result()
    return ImageMetadata(metadata.keywords, metadata.has_gps, metadata.caption or None)


def inspect_image(analyzer: ImageAnalyzer, data: bytes) -> Steps[ImageMetadata]:
    """Return the metadata of the file `data`, with the result of `analyzer` or the reason for having none."""
    result = ImageMetadata([], False)
    try:
        if not has_image_signature(data):
            raise BadInputError(
                "unsupported_image", create_text("image_unsupported", formats=SUPPORTED_FORMAT_NAMES)
            )
        # Metadata first, so that a file refused for it does not occupy the image process.
        result = yield from read_file_metadata(analyzer, data)
        analysis = analyzer.submit_image(data, Priority.INTERACTIVE)
        yield Wait(analysis)
        result.embedding, result.thumbnail = analysis.result().embedding, analysis.result().thumbnail
    except WhoseesError as error:
        result.analysis_error, result.analysis_error_code = error.message, error.code
    return result


def raise_if_refused(result: ImageMetadata, name: str) -> None:
    """Raise BadInputError if `result` says that the image `name` is damaged or has too many pixels."""
    if result.analysis_error_code in ("damaged_image", "image_too_large"):
        raise BadInputError(
            result.analysis_error_code, create_text("image_refused", name=name, cause=result.analysis_error)
        )
