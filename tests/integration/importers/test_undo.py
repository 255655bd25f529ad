"""Undoing an import leaves the store as it would be without it."""

import json
import random

import pytest

from tests.support import exports
from tests.support.exports import parse_files, write_export
from tests.support.service import ACCOUNT, Service
from whosees.errors import BadInputError, NotFoundError
from whosees.store.store import Store
from whosees.system.home import Home

FOLLOWS = b"Account address\nbea@a.example\ncy@a.example\ndi@a.example\n"
OTHER_FOLLOWS = b"Account address\nxi@b.example\nyo@b.example\nzed@b.example\n"


def import_files(service, files, **options):
    return write_export(service, parse_files(files), **options).import_id


def import_observation(service, observation, newer=False):
    return import_files(service, {"export.jsonl": json.dumps(observation).encode()}, newer=newer)


def read_export(service):
    """Return the export with every list sorted, since an import can change the order of first arrival."""

    def sort_lists(value):
        if isinstance(value, list):
            return sorted(map(sort_lists, value), key=lambda item: json.dumps(item, sort_keys=True))
        return {key: sort_lists(item) for key, item in value.items()} if isinstance(value, dict) else value

    return sort_lists(service.post("/v1/export")["observations"])


@pytest.fixture
def reference(tmp_path):
    """A second service, which gets everything but the undone import."""
    with Store(Home.from_root(tmp_path / "reference")) as store:
        yield Service.from_store(store)


def generate_observation(generator):
    def select_ids(ids):
        return generator.sample(ids, generator.randrange(len(ids)))

    def select_fields(**fields):
        return {key: value for key, value in fields.items() if generator.random() < 0.5}

    return {
        "account": ACCOUNT,
        "friends": [
            {
                "id": id_,
                **select_fields(
                    name=id_.upper(),
                    attributes={generator.choice(["city", "school"]): [id_]},
                    mutuals=select_ids("xyz"),
                ),
            }
            for id_ in select_ids("abcde")
        ],
        "groups": [
            {"id": id_, "members": ["a", *select_ids("bcde")], **select_fields(name=id_)}
            for id_ in select_ids("ghi")
        ],
        "photos": [
            {"id": id_, **select_fields(tags=[id_], access={"view": {"allow": [f"group:{id_}"]}})}
            for id_ in select_ids("pqr")
        ],
    }


@pytest.mark.parametrize("seed", [*range(20), 24, 77, 123])
def test_undo_equals_never_importing(service, reference, seed):
    generator, import_ids = random.Random(seed), []
    for step in ("page", "undone", "page", generator.choice(["undone", "kept"]), "page"):
        observation = generate_observation(generator)
        for target in (service,) if step == "undone" else (service, reference):
            import_id = (
                target.observe(**observation) if step == "page" else import_observation(target, observation)
            )
        import_ids += [import_id] if step == "undone" else []
    for import_id in generator.sample(import_ids, len(import_ids)):
        service.post("/v1/import/undo", id=import_id)
    assert read_export(service) == read_export(reference)


@pytest.mark.parametrize(
    "files", [exports.MASTODON, exports.FACEBOOK, exports.X], ids=["mastodon", "facebook", "x"]
)
def test_undo_empties_the_store(service, files):
    service.post("/v1/import/undo", id=import_files(service, files))
    assert service.store.read_all_rows() == []
    with pytest.raises(NotFoundError):
        service.post("/v1/import/undo", id="unknown")


def test_undo_restores_overwritten_values_and_settings(service):
    service.observe(friends=[{"id": "1", "name": "Bea"}], settings={"caution": 2})
    expected = read_export(service)
    observation = {"account": ACCOUNT, "friends": [{"id": "1", "name": "Old"}], "settings": {"caution": 9}}
    import_id = import_observation(service, observation, newer=True)
    assert read_export(service) != expected
    service.post("/v1/import/undo", id=import_id)
    assert read_export(service) == expected


def test_undo_follows_an_export_that_a_page_has_claimed(service, reference):
    import_id = import_files(
        service,
        {
            "following_accounts.csv": FOLLOWS + b"ed@a.example\n",
            "lists.csv": b"Work,ed@a.example\nWork,cy@a.example\n",
        },
    )
    page = {
        "site": "mastodon",
        "friends": [{"id": f"id:{user}", "aliases": [f"{user}@a.example"]} for user in ("bea", "cy", "di")],
        "groups": [{"id": "5", "name": "Work", "members": ["id:bea"]}],
    }
    for target in (service, reference):
        target.observe(**page)
    assert [entry["accounts"] for entry in service.post("/v1/import/history")["imports"]] == [[ACCOUNT]]
    service.post("/v1/import/undo", id=import_id)
    assert read_export(service) == read_export(reference)


def test_undo_keeps_an_exclusion_and_forgetting_reaches_the_journal(service):
    import_id = import_files(
        service, {"lists.csv": b"Work,bea@a.example\nWork,cy@a.example\n"}, account=ACCOUNT
    )
    service.post("/v1/exclusions/change", account=ACCOUNT, friend="bea@a.example", excluded=True)
    service.post("/v1/forget", account=ACCOUNT, friend="cy@a.example")
    assert "cy@a.example" not in repr(service.store.read_all_rows())
    service.post("/v1/import/undo", id=import_id)
    assert service.get_stored("friends") == {"bea@a.example": {"id": "bea@a.example", "excluded": True}}


def test_second_account_does_not_land_in_the_first(service):
    import_files(service, {"following_accounts.csv": FOLLOWS}, account=ACCOUNT)
    import_files(service, {"following_accounts.csv": OTHER_FOLLOWS})
    assert [len(service.get_stored("friends", id_)) for id_ in (ACCOUNT, "mastodon/unclaimed")] == [3, 3]
    with pytest.raises(BadInputError, match="--account"):
        import_files(service, {"following_accounts.csv": FOLLOWS.replace(b"a.example", b"c.example")})


def test_dry_run_stores_nothing_and_the_command_undoes(cli, tmp_path):
    (path := tmp_path / "following_accounts.csv").write_bytes(FOLLOWS)
    preview = cli("import", path, "--dry-run").stdout
    assert "mastodon/unclaimed: read 3 friends" in preview
    assert cli("export").stdout == ""
    cli("import", path)
    assert "added 3 friends" in cli("imports").stdout
    assert "Undid" in cli("imports", "--undo", "last").stdout
    assert cli("export").stdout == ""
