"""Recognizes the file names and album names that a camera or a site generates."""

import re

# Month names of English, German, Dutch, French, Spanish, Portuguese and Italian, and their abbreviations.
_MONTHS = (
    "jan(?:uary?|uari|vier|eiro)?|enero|gennaio|feb(?:ruary?|ruari|rero|braio)?|f[eé]v(?:rier|ereiro)"
    "|mar(?:ch|s|zo|ço)?|märz|maart|apr(?:ile?)?|a[vb]ril|ma[iy]o?|mei|maggio|jun(?:e|io?|ho)?|juin|giugno"
    "|jul(?:y|io?|ho)?|juillet|luglio|aug(?:ust|ustus)?|août|agosto|sept?(?:ember|embre|iembre)?"
    "|set(?:embro|tembre)|o[ck]t(?:ober|obre|ubre)?|outubro|ottobre|nov(?:ember|embre|iembre|embro)?"
    "|d[eé][cz](?:ember|embre|embro)?|dici?embre"
)
_DATE = re.compile(rf"(?=.*\d)(?!\d+$)(?:[\d\W_年月日년월일]|(?:{_MONTHS}|de)\b)+", re.IGNORECASE)
_DEFAULT_ALBUM = re.compile(
    r"(?:mobile |ios |timeline |wall |contact |instagram )?(?:uploads|photos)|camera(?: roll| uploads)?|dcim"
    r"|recents|untitled(?: album)?",
    re.IGNORECASE,
)
# A camera's or messenger's prefix, then a counter or timestamp with the suffixes that cameras append.
_CAMERA_FILE = re.compile(
    r"(?:_?(?:mv)?img|_?mg|_?dsc[fn]?|pxl|p|pict|imag|image|photo|gopr|g|dji|pano|sam|cimg|fb_img|received"
    r"|signal|(?:whatsapp|telegram) image)?[ _-]?\d{3}"
    r"(?:[\d\W_]|wa|at|[ap]m|mp|hdr|burst|cover|night|portrait|edited|raw|original)*(?:\.\w{3,4})?",
    re.IGNORECASE,
)
# Longer names are not generated. The limit also bounds the backtracking of the patterns.
_MAX_NAME_LENGTH = 64


def is_date_album(name: str) -> bool:
    """Return whether the album `name` is a month or a day, such as "2026-07" or "Juli 2026"."""
    return len(name) <= _MAX_NAME_LENGTH and bool(_DATE.fullmatch(name))


def is_default_album(name: str) -> bool:
    """Return whether the album `name` is a site's or phone's default, such as "Mobile uploads"."""
    return bool(_DEFAULT_ALBUM.fullmatch(name))


def is_camera_file_name(name: str) -> bool:
    """Return whether the file `name` is a counter or timestamp, such as "IMG-20260704-WA0012.jpg"."""
    return len(name) <= _MAX_NAME_LENGTH and bool(_CAMERA_FILE.fullmatch(name))
