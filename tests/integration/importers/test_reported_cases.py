"""The small exports in ../shared/data/cases, each modelled on a file that a real user reported."""

import json

from tests.support.exports import write_export
from tests.support.service import get_shared_data
from whosees.importers.export_parser import parse_export
from whosees.importers.sources import iter_sources


def summarize_store(service):
    observations = service.post("/v1/export")["observations"]
    friends, groups, photos = (
        [record for entry in observations for record in entry.get(kind, [])]
        for kind in ("friends", "groups", "photos")
    )
    return {
        "account": observations[0]["account"],
        "friends": len(friends),
        "photos": len(photos),
        "names": {friend.get("name") for friend in friends},
        "groups": {group.get("name", group["id"]): len(group.get("members", [])) for group in groups},
        "keywords": sorted({tag for photo in photos for tag in photo.get("tags", [])}),
        "albums": sorted({photo["album"] for photo in photos if "album" in photo}),
        "friends_open": observations[0].get("expresses", {}).get("friends_open"),
    }


def test_each_import_case_gives_its_expected_values(service, subtests):
    cases = {
        path.parent: json.loads(path.read_text("utf-8"))
        for path in get_shared_data("cases").glob("*/expected.json")
    }
    cases = {directory: case for directory, case in cases.items() if case["kind"] == "import"}
    assert cases
    for directory, case in sorted(cases.items()):
        with subtests.test(directory.name):
            service.post("/v1/forget", everything=True)
            write_export(
                service,
                parse_export(source for name in case["args"] for source in iter_sources(directory / name)),
            )
            actual = summarize_store(service)
            assert set(case.get("names", [])) <= actual.pop("names")
            expected = {
                key: sorted(case[key]) if isinstance(case[key], list) else case[key]
                for key in actual
                if key in case
            }
            assert {key: actual[key] for key in expected} == expected
