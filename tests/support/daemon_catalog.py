"""Lists the daemon's messages in the format of a locale file: `python -m tests.support.daemon_catalog`."""

import json
import re
import tomllib

from whosees.i18n.catalog import CATALOG_DIRECTORY
from whosees.images.vocabulary import load_concepts


def list_daemon_messages():
    """Return {"daemon_CODE": {"message", "description"}}, with the parameters as `{name}`."""
    messages = {}
    for path in sorted(CATALOG_DIRECTORY.glob("*.toml")):
        source = path.read_text("utf-8")
        comments = {code: lines for lines, code in re.findall(r"^((?:# .*\n)+)(\w+) =", source, re.M)}
        for code, template in tomllib.loads(source).items():
            assert f"daemon_{code}" not in messages, f"{code} is in two catalog files"
            entry = messages[f"daemon_{code}"] = {"message": re.sub(r"\{(\w+):[^}]*\}", r"{\1}", template)}
            if code in comments:
                entry["description"] = " ".join(line[2:] for line in comments[code].splitlines())
    for concept in load_concepts():
        messages[f"daemon_{concept.name.code}"] = {"message": str(concept.name)}
    return messages


if __name__ == "__main__":
    print(json.dumps(list_daemon_messages(), ensure_ascii=False, indent=2))
