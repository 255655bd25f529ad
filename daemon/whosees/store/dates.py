"""Flags photo dates that lie in the future, so that readers of the store need no clock."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from whosees_schema.observation import Photo

# How far `posted_at` may be ahead of the clock. Not tuned: it exceeds every time zone offset, for sites that
# report local time as UTC.
MAX_CLOCK_SKEW = timedelta(days=1)


def mark_future_dated(photo: Photo) -> Photo:
    """Return `photo`, with `future_dated` set if its timezone-aware `posted_at` is ahead of the clock."""
    if photo.posted_at and photo.posted_at > datetime.now(UTC) + MAX_CLOCK_SKEW:
        return replace(photo, future_dated=True)
    return photo
