"""Errors that the user can act on. Each has a stable code and a message that names the cause."""

import errno
import re
from collections.abc import Sequence

from whosees.i18n import create_text


class WhoseesError(Exception):
    """The base error. `code` is a stable identifier, and `message` is display text.

    `choices` are the valid values of an argument that the request lacks.
    """

    http_status = 500

    def __init__(self, code: str, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.choices = choices


class BadInputError(WhoseesError):
    """The request or file is invalid. Nothing was changed."""

    http_status = 400


class NotFoundError(WhoseesError):
    """The requested record does not exist."""

    http_status = 404


class UnavailableError(WhoseesError):
    """The request is valid, but a dependency is unavailable: the daemon, the key or the disk."""

    http_status = 503


class BusyError(UnavailableError):
    """The request queue is full."""

    http_status = 429


def get_error_class(http_status: int) -> type[WhoseesError]:
    """Return the error class for a response with `http_status`."""
    classes_by_status = {
        error_class.http_status: error_class for error_class in (NotFoundError, UnavailableError, BusyError)
    }
    return classes_by_status.get(http_status, BadInputError if http_status < 500 else WhoseesError)


def create_disk_full_error(path: object) -> UnavailableError:
    """Return the error for a write to `path` that failed for lack of space."""
    return UnavailableError("disk_full", create_text("error_disk_full", path=path))


def translate_os_error(error: OSError) -> UnavailableError:
    """Return `error` as an UnavailableError that names the file and the cause."""
    path = error.filename or create_text("error_unnamed_file")
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return create_disk_full_error(path)
    return UnavailableError("file_failed", create_text("error_file_failed", path=path, cause=error.strerror))


# msgspec's messages for a value of the right type that is outside its limits, which a user can enter.
_LIMIT_PATTERN = re.compile(
    r"Expected `(\w+)( \| null)?`( of length)? ([<>]=) (\S+) - at (?:`key` in )?`\$\.(.+)`"
)
_LIMIT_CODES = {
    ("text", "<="): "error_text_too_long",
    ("text", ">="): "error_text_empty",
    ("list", "<="): "error_list_too_long",
    ("list", ">="): "error_list_too_short",
    ("number", "<="): "error_number_too_large",
    ("number", ">="): "error_number_too_small",
}


def describe_validation_error(error: Exception) -> str:
    """Return display text for the msgspec `error`. Only an exceeded limit is reworded."""
    if not (match := _LIMIT_PATTERN.fullmatch(str(error))):
        return create_text("error_invalid_input", detail=error)
    type_name, _, is_length, operator, limit, path = match.groups()
    kind = "number" if not is_length else "text" if type_name == "str" else "list"
    field = path.replace("[...]", "")
    return create_text(_LIMIT_CODES[kind, operator], field=field, limit=float(limit))
