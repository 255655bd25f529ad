"""Timings of the other routes over HTTP."""

import base64
import os
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from tests.benchmarks.speed.accounts import HELD_OUT_COUNT, LINKED_ACCOUNT
from tests.benchmarks.speed.clock import format_ms, measure_median_ms, measure_ms
from whosees_schema.observation import Observation

SAMPLE_COUNT = 7
PAGE_SIZE = 50


def benchmark_reads(session):
    """Yield (row, cell) with the first call and the median of later ones, for each route that only reads."""
    synthetic = session.synthetic
    friend, photo = synthetic.friends[0].id, synthetic.photos[0].id
    photo_ids = [stored.id for stored in synthetic.photos[:-HELD_OUT_COUNT]]
    upload = msgspec.to_builtins(replace(synthetic.photos[-1], access=None, thumbnail=None))
    listing = {
        "friends": [stored.id for stored in synthetic.friends[:-HELD_OUT_COUNT]],
        "photos": photo_ids,
        "members": {group.id: group.members for group in synthetic.groups},
    }
    requests = {
        "Guard check of an analyzed photo": ("/v1/guard/check", {"photos": [upload]}),
        "Photos for a friend": ("/v1/suggest/photos", {"friend": {"id": friend}}),
        "Who may see a photo": ("/v1/who-may", {"photo": photo}),
        "View as a stranger": ("/v1/view-as", {}),
        "View as a friend": ("/v1/view-as", {"friend": friend}),
        "Checkup: what each group sees": ("/v1/view-as/groups", {}),
        "Audit of photos, with fixes": ("/v1/audit", {"suggest": True, "limit": 20}),
        "Photos exposed to a friend": ("/v1/fixes/exposed", {"friend": friend}),
        "List of fixes": ("/v1/fixes", {}),
        "Exclusions": ("/v1/exclusions", {}),
        "Search friends": ("/v1/search", {"kind": "friends", "text": "person 7"}),
        "Search photos": ("/v1/search", {"kind": "photos", "text": "beach"}),
        "A page of thumbnails": ("/v1/thumbnails", {"photos": photo_ids[:PAGE_SIZE]}),
        "List of links": ("/v1/links", {}),
        "A friend's linked records": ("/v1/links/records", {"friend": friend}),
        "Friend graph": ("/v1/graph", {}),
        "Overview": ("/v1/overview", {}),
        "Preview of a rule": ("/v1/profile/match", {"expression": "Family"}),
        "Tags by topic": ("/v1/profile/tags", {}),
        "Profile card": ("/v1/profile/card", {}),
        "Sync: status": ("/v1/sync/status", {}),
        "Sync: checkpoint": ("/v1/sync/checkpoint", {}),
        "Sync: compare a full listing": ("/v1/sync/compare", listing),
    }
    for row, request in requests.items():

        def send_request(request):
            session.post(request[0], **request[1])

        first_ms = measure_ms(send_request, request)
        yield row, format_ms(first_ms, measure_median_ms(send_request, [request] * SAMPLE_COUNT))

    def send_file(request):
        # Trailing bytes make each file new to the daemon.
        image = base64.b64encode(image_file + os.urandom(8)).decode()
        response = session.daemon.post(request[0], image=image, **request[1])
        assert not response.get("analysis_error"), response["analysis_error"]

    image_file = (files("whosees.demo") / "photos" / "cat.jpg").read_bytes()
    for row, request in {
        "Read a JPEG's metadata": ("/v1/inspect/image", {}),
        "Remove its metadata": ("/v1/images/remove-metadata", {}),
        "Analyze it with the image model": ("/v1/inspect/image", {"analyze": True}),
    }.items():
        yield row, format_ms(measure_ms(send_file, request), measure_median_ms(send_file, [request] * 3))


def benchmark_writes(session):
    """Yield (row, cell) with the median of each action that changes a few records."""
    synthetic, post = session.synthetic, session.post
    friends, photos = synthetic.friends, synthetic.photos
    only_me = {"allow": []}

    def fix_photo(index):
        task = {"type": "narrow", "photo": photos[index].id, "rule": only_me}
        before = {"id": photos[index].id, "access": msgspec.to_builtins(photos[index].access)}
        post("/v1/fixes/prepare", task=task, photos=[before])
        post("/v1/fixes/record", task=task, photos=[before | {"access": {"view": only_me}}])

    def record_sync_page(index):
        page = [
            replace(photo, id=f"synced {index} {photo.id}", embedding=None, thumbnail=None)
            for photo in photos[:PAGE_SIZE]
        ]
        observation = msgspec.to_builtins(Observation(session.account, photos=page))
        post("/v1/sync/record", observations=[observation], entries={str(index): "{}"}, starts_run=True)

    def record_choice(index):
        upload = msgspec.to_builtins(replace(photos[-1 - index], access=None, thumbnail=None))
        post("/v1/guard/record-choice", photos=[upload], view=only_me)

    def change_link(index):
        people = {"friend": friends[0].id, "other_friend": f"linked-{friends[0].id}"}
        post("/v1/links/change", **people, other_account=LINKED_ACCOUNT, is_same=index % 2 == 0)

    actions = {
        "Plan a friend's group": lambda index: post(
            "/v1/plans/change", placements=[{"friend": friends[index].id, "join": ["g1"]}]
        ),
        "Keep a friend out, or end that": lambda index: post(
            "/v1/exclusions/change", friend=friends[1].id, excluded=index % 2 == 0
        ),
        "Dismiss a finding": lambda index: post("/v1/audit/fine", photo=photos[index].id),
        "Prepare and record a fix": fix_photo,
        "Guard: record a choice": record_choice,
        f"Sync: record a page of {PAGE_SIZE} photos": record_sync_page,
        "Confirm or break a link": change_link,
    }
    for row, action in actions.items():
        yield row, format_ms(measure_median_ms(action, range(6)))
