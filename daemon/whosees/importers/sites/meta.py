"""What the exports of Facebook and Instagram have in common."""

from typing import Any

from msgspec import Struct

from whosees.importers.text import is_video


class Media(Struct):
    uri: str
    creation_timestamp: int = 0
    title: str = ""
    description: str = ""
    media_metadata: dict[str, Any] = {}

    @property
    def is_video(self) -> bool:
        """Whether it is a video. The file name of some has no extension."""
        return is_video(self.uri) or "video_metadata" in self.media_metadata
