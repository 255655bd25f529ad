"""The English templates in `en/*.toml`, keyed by code.

A template is a `str.format` string with named parameters. `CODE_one` replaces `CODE` where the parameter
`count` is 1. The comment above an entry describes it for translators.
"""

import tomllib
from functools import cache
from pathlib import Path

CATALOG_DIRECTORY = Path(__file__).with_name("en")


@cache
def load_templates() -> dict[str, str]:
    """Return the templates of all catalog files, keyed by code."""
    return {
        code: template
        for path in CATALOG_DIRECTORY.glob("*.toml")
        for code, template in tomllib.loads(path.read_text("utf-8")).items()
    }
