"""Detects the format of a file from its name and first bytes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from whosees.importers.site_reader import SiteReader
from whosees.importers.sites.diaspora import Diaspora
from whosees.importers.sites.facebook import Facebook
from whosees.importers.sites.flickr import Flickr
from whosees.importers.sites.friendica import Friendica
from whosees.importers.sites.google_photos import GooglePhotos
from whosees.importers.sites.hubzilla import Hubzilla
from whosees.importers.sites.instagram import Instagram
from whosees.importers.sites.mastodon import Mastodon
from whosees.importers.sites.misskey import Misskey
from whosees.importers.sites.pixelfed import Pixelfed
from whosees.importers.sites.x import X
from whosees.importers.sources import DataFile


@dataclass(frozen=True)
class JsonFormat:
    """A JSON file type, parsed by the method `read` of `reader`.

    `name_pattern` matches only the end of a path, since sites change their directory layout. `signature` is a
    pattern for the first bytes, which identifies a renamed file, and decides between formats with one name.
    """

    reader: type[SiteReader]
    read: Callable[[Any, DataFile], bool]
    name_pattern: str
    signature: bytes | None = None


JSON_FORMATS = [
    JsonFormat(Mastodon, Mastodon.read_actor, r"actor\.json", rb'"preferredUsername"'),
    JsonFormat(Mastodon, Mastodon.read_outbox, r"outbox\.json", rb'"orderedItems"'),
    JsonFormat(
        Hubzilla,
        Hubzilla.read_export,
        r"[\w-]+-(channel[a-z-]*|connections[a-z-]*|\d{4}-\d\d?)\.json",
        rb'"relocate"\s*:',
    ),
    JsonFormat(Misskey, Misskey.read_notes, r"notes-[\d-]+\.json", rb'"visibleUserIds"'),
    JsonFormat(Pixelfed, Pixelfed.read_profile_urls, r"pixelfed-follow(ing|ers)\.json"),
    JsonFormat(Pixelfed, Pixelfed.read_statuses, r"pixelfed-statuses\.json"),
    JsonFormat(Pixelfed, Pixelfed.read_actor, r"account\.json"),
    JsonFormat(Friendica, Friendica.read_export, r"[^/]*\.(account|backup)(\.json)?", rb'"baseurl"'),
    JsonFormat(Diaspora, Diaspora.read_export, r"[^/]*diaspora[^/]*\.json", rb'"user"\s*:\s*\{'),
    JsonFormat(
        X,
        X.read_export,
        r"(account|following|follower|lists-created|tweets?)(-part\d+)?\.js",
        rb"window\.YTD",
    ),
    JsonFormat(Facebook, Facebook.read_friends, r"(your_)?friends(_\d+)?\.json", rb'"friends(_v2)?"\s*:'),
    JsonFormat(Facebook, Facebook.read_lists, r"(your_post_audiences|friend_lists)\.json"),
    JsonFormat(
        Facebook,
        Facebook.read_posts,
        r"(your_posts(__check_ins\w*|_\d+)?|(your_)?uncategorized_photos)\.json",
        rb'"status_updates"|"attachments"',
    ),
    JsonFormat(Facebook, Facebook.read_album, r"album/[^/]+\.json"),
    JsonFormat(
        Instagram,
        Instagram.read_people,
        r"(?<!threads/)(following|followers|close_friends)(_\d+)?\.json",
        rb'"relationships_',
    ),
    JsonFormat(Instagram, Instagram.read_connections, r"connections\.json"),
    JsonFormat(Instagram, Instagram.read_owner, r"(?<!threads/)personal_information\.json"),
    JsonFormat(Instagram, Instagram.read_posts, r"posts(_\d+)?\.json"),
    JsonFormat(Flickr, Flickr.read_profile, r"account_profile\.json"),
    JsonFormat(Flickr, Flickr.read_contacts, r"contacts_part\d+\.json", rb'"contacts"\s*:\s*\{'),
    JsonFormat(Flickr, Flickr.read_photo, r"photo_\d+\.json", rb'"comment_permissions"'),
    JsonFormat(Flickr, Flickr.read_albums, r"albums\.json"),
    JsonFormat(Mastodon, Mastodon.read_collection, r"follow(ing|ers)\.json", rb'"orderedItems"'),
    JsonFormat(
        GooglePhotos,
        GooglePhotos.read_sidecar,
        r"google.?((ph|f)oto\w*|フォト|фото|포토|相[册簿])/[^/]+/[^/]+\.json|[^/]+\.(jpe?g|heic|png|gif|webp)(\.[a-z-]*)?\.json",
        rb'"photoTakenTime"',
    ),
]

_NAME_PATTERNS = [re.compile(f"(?:^|/)(?:{json_format.name_pattern})$") for json_format in JSON_FORMATS]
_JSON_NAME = re.compile(f"(?:^|/)(?:{'|'.join(json_format.name_pattern for json_format in JSON_FORMATS)})$")
_TEXT_NAME = re.compile(r"\.(csv|tsv|vcf|vcard)$|(follow|import)[^/]*\.txt$")
_OWN_EXPORT_START = re.compile(rb'\A(\xef\xbb\xbf)?\s*\{\s*"account"\s*:\s*"')
_ACCOUNT_KEY = re.compile(rb'"account"\s*:\s*"')
JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s*([\[{]|window\.)")
HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|meta|div|\?xml)", re.IGNORECASE)
_COPY_NUMBER = re.compile(r" ?\(\d+\)")
MEDIA_EXTENSIONS = (
    ".jpg",
    ".jpeg",
    ".png",
    ".gif",
    ".webp",
    ".heic",
    ".avif",
    ".mp4",
    ".mov",
    ".webm",
    ".mp3",
    ".m4a",
)
NON_FRIEND_LIST_NAME = re.compile(
    r"(?<![a-z])(block(s|ed|ing|list)?|mut(e[ds]?|ing)|bookmarks|restricted|removed|requests)(?![a-z])"
)


def _normalize_path(name: str) -> str:
    return _COPY_NUMBER.sub("", name.lower())


def get_base_name(name: str) -> str:
    """Return the last component of the path `name`, in lower case and without a copy number like " (1)"."""
    return _normalize_path(name).rpartition("/")[2]


def is_data_file(name: str) -> bool:
    """Return whether the path `name` may be a supported file."""
    name = _normalize_path(name)
    return not name.endswith(MEDIA_EXTENSIONS) and bool(
        _JSON_NAME.search(name) or _TEXT_NAME.search(name) or name.endswith(".jsonl")
    )


def detect_json_format(file: DataFile) -> JsonFormat | None:
    """Return the format of `file` by its name or, if it was selected explicitly, its signature; or None."""
    path = _normalize_path(file.name)
    named = [
        json_format
        for json_format, pattern in zip(JSON_FORMATS, _NAME_PATTERNS, strict=True)
        if pattern.search(path)
    ]
    candidates = named or (JSON_FORMATS if file.is_explicit and JSON_START.match(file.head) else [])
    signed = (
        json_format
        for json_format in candidates
        if json_format.signature and re.search(json_format.signature, file.head)
    )
    return next(chain(signed, named), None)


def is_own_export(file: DataFile) -> bool:
    """Return whether `file` looks like the output of `whosees export`."""
    if _OWN_EXPORT_START.match(file.head):
        return True
    if not file.is_explicit or _JSON_NAME.search(_normalize_path(file.name)):
        return False
    first_line = file.head.partition(b"\n")[0]
    return file.name.endswith(".jsonl") or bool(
        JSON_START.match(first_line) and _ACCOUNT_KEY.search(first_line)
    )
