"""Fills in the photos of a suggestion request from their images, and reports those that were not analysed."""

from msgspec.structs import replace

from whosees.i18n import create_text, join_sentences
from whosees.images.analyzer import ImageAnalyzer
from whosees.service.images.inspection import inspect_image, raise_if_refused
from whosees.service.images.intake import validate_embedding
from whosees.service.steps import Steps
from whosees_schema.audiences import ImageMetadata, SuggestAudienceResponse
from whosees_schema.observation import Photo


def analyze_photos(analyzer: ImageAnalyzer, photos: list[Photo]) -> Steps[tuple[list[Photo], list[str]]]:
    """Return `photos` completed from their `image`, and an error message for each image not analysed.

    A photo keeps its `image` only if that was not analysed. Raises BadInputError if an image is damaged or
    has too many pixels, or an `embedding` is invalid.
    """
    photos = list(map(validate_embedding, photos))
    errors = []
    for index, photo in enumerate(photos):
        if photo.image is None:
            continue
        result = yield from inspect_image(analyzer, photo.image)
        raise_if_refused(result, photo.file_name or create_text("image_unnamed", id=photo.id))
        photos[index] = _apply_inspection(photo, result)
        if result.analysis_error and photos[index].embedding is None:
            errors.append(result.analysis_error)
    return photos, errors


def report_analysis_errors(response: SuggestAudienceResponse, errors: list[str]) -> SuggestAudienceResponse:
    """Return `response`, marked as unsure and with a warning if `analyze_photos` returned `errors`."""
    if not errors:
        return response
    warning = join_sentences(create_text("image_not_analysed", count=len(errors)), *dict.fromkeys(errors))
    return replace(response, warnings=[warning, *response.warnings], unsure=True)


def _apply_inspection(photo: Photo, result: ImageMetadata) -> Photo:
    embedding = result.embedding or photo.embedding
    return replace(
        photo,
        image=None if embedding else photo.image,
        embedding=embedding,
        keywords=list(dict.fromkeys([*(photo.keywords or ()), *result.keywords])) or photo.keywords,
        alt="\n".join(dict.fromkeys(filter(None, [photo.alt, result.caption]))) or photo.alt,
        has_gps=result.has_gps or photo.has_gps,
    )
