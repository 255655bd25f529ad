"""The markup and access lists that Friendica and Hubzilla have in common."""

import html
import re

_MARKUP = re.compile(r"\[/?[a-z*]\w{0,15}(?:[= ][^\[\]]*)?\]")
_ACL_ID = re.compile(r"<([^<>]+)>")


def strip_bbcode(text: str) -> str:
    """Return `text` without BBCode tags and HTML entities."""
    return html.unescape(_MARKUP.sub("", text))


def parse_acl_ids(text: str) -> list[str]:
    """Return the ids in an access list such as `<3><7>`."""
    return _ACL_ID.findall(text)
