"""Sends what the user typed as a change to their profile."""

import msgspec

from whosees.cli.connection import Service
from whosees.errors import BadInputError
from whosees_schema.profile import CHANGE_PROFILE, ChangeProfileRequest, ProfileResponse


def change_profile(service: Service, **fields: object) -> ProfileResponse:
    """Validate `fields` as a profile change (an in-process call would not), and return the new profile."""
    try:
        change = msgspec.convert(fields, ChangeProfileRequest)
    except msgspec.ValidationError as error:
        raise BadInputError("invalid", str(error)) from None
    return service.call(CHANGE_PROFILE, change)
