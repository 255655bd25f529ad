"""Parses the JSON Lines that `whosees export` writes."""

import codecs
from functools import partial

import msgspec

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.importers.sources import DataFile
from whosees_schema.base import MAX_REQUEST_BYTES
from whosees_schema.observation import Observation


def read_own_export(file: DataFile) -> list[Observation]:
    """Return the observations in `file`. Raises BadInputError, naming the line, if one is invalid."""
    observations = []
    for line_number, line in enumerate(iter(partial(file.stream.readline, MAX_REQUEST_BYTES + 1), b""), 1):
        if len(line) > MAX_REQUEST_BYTES:
            raise BadInputError(
                "too_large",
                create_text(
                    "export_line_too_large",
                    line=line_number,
                    name=file.name,
                    limit=MAX_REQUEST_BYTES // 2**20,
                ),
            )
        try:
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                observations.append(msgspec.json.decode(line, type=Observation))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            if "truncated" in str(error):
                raise BadInputError(
                    "cut_off", create_text("export_line_cut_off", line=line_number, name=file.name)
                ) from None
            raise BadInputError(
                "invalid", create_text("export_line_invalid", line=line_number, name=file.name, cause=error)
            ) from None
    return observations
