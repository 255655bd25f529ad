"""The guard's advice repeats nothing and respects other accounts, and a repeated upload is stored once."""

from tests.support.embeddings import create_embedding
from tests.support.service import ACCOUNT


def create_photo(*concept_names, **fields):
    return {"id": "new", "file_name": "IMG_1.jpg", "embedding": create_embedding(*concept_names), **fields}


def test_repeated_upload_updates_one_record(service):
    for photo, allow in [
        (create_photo("a child", id="1"), ["friends"]),
        (create_photo("a child", id="2"), []),
        (create_photo("mountains", id="3"), ["public"]),
    ]:
        service.post("/v1/guard/record-choice", account=ACCOUNT, photos=[photo], view={"allow": allow})
    photos = service.store.get_account(ACCOUNT).photos
    assert sorted(photo.access["view"].allow for photo in photos) == [[], ["public"]]


def test_warnings_of_a_batch_do_not_repeat_its_verdicts(service):
    photos = [create_photo("a child"), create_photo("mountains", has_gps=True)]
    plain = service.post("/v1/suggest/audience", account=ACCOUNT, photo=photos[0], other_photos=photos[1:])
    assert "One of these files seems to show a child." in plain["warnings"]
    assert any("GPS" in warning for warning in plain["warnings"])
    response = service.post("/v1/guard/check", account=ACCOUNT, photos=photos)
    assert [verdict["causes"] for verdict in response["verdicts"]] == [["content"], ["location"]]
    assert not any("GPS" in warning or "child" in warning for warning in response["suggestion"]["warnings"])


def test_flag_that_no_verdict_names_stays_in_the_warnings(service):
    photos = [create_photo("a child"), create_photo("a licence plate")]
    assert "licence plate" in str(service.post("/v1/guard/check", photos=photos))


def test_usual_audience_names_an_exclusion_of_an_account_without_photos(service):
    service.observe(friends=[{"id": "a", "name": "Ada"}, {"id": "t", "name": "Thorsten", "excluded": True}])
    response = service.post("/v1/guard/check", photos=[create_photo("a child")])
    assert response["usual_audiences"] == [f"On {ACCOUNT} this would be for “Friends, except Thorsten”."]


def test_choices_with_the_same_viewers_are_offered_once(service):
    service.observe(
        friends=[
            {"id": id_, "name": id_, "excluded": id_ == "Carl" or None} for id_ in ["Ada", "Bo", "Carl"]
        ],
        groups=[
            {"id": "f", "name": "Family", "members": ["Ada", "Carl"], "complete": True},
            {"id": "w", "name": "Work", "members": ["Bo"], "complete": True},
        ],
        photos=[
            {"id": str(index), "tags": ["kids"], "access": {"view": {"allow": [f"group:{group}"]}}}
            for index, group in enumerate("ffwffwff")
        ],
    )
    response = service.post("/v1/suggest/audience", account=ACCOUNT, photo={"id": "new", "tags": ["kids"]})
    labels = [choice["label"] for choice in response["choices"]]
    assert labels[0] == "Family, except Carl"
    assert sum(label.startswith("Work") for label in labels) == 1
