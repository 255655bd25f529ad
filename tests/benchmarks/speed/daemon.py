"""Timings of suggestions and learning over HTTP. A function takes a `Session`, and yields (row, cell)."""

from tests.benchmarks.speed import peer
from tests.benchmarks.speed.accounts import HELD_OUT_COUNT
from tests.benchmarks.speed.clock import format_ms, measure_median_ms, measure_ms
from whosees_schema.observation import OBSERVE, Group, Observation

# The held-out records. Each is asked about once, so no cache has seen it.
QUERY_INDICES = range(-HELD_OUT_COUNT, -1)
LEARNED_COUNT = 40
MAX_SECONDS_PER_ROW = 4
# The peer's refit on more photos takes most of a minute.
MAX_PEER_PHOTO_COUNT = 10_000


def benchmark_suggestions(session):
    yield "Start the daemon", format_ms(session.startup_ms)
    yield "First group suggestion after a start", format_ms(measure_ms(session.suggest_groups, -1))
    yield "First audience suggestion after a start", format_ms(measure_ms(session.suggest_from_words, -1))
    actions = {
        "Group suggestion": session.suggest_groups,
        "Audience suggestion from words": session.suggest_from_words,
    }
    if not session.synthetic.is_plain:
        actions["Audience suggestion from an image embedding"] = session.suggest_from_image
    for row, suggest in actions.items():
        yield row, format_ms(measure_median_ms(suggest, QUERY_INDICES, MAX_SECONDS_PER_ROW))
    yield "Peak memory so far", session.read_peak_memory()


def benchmark_learning(session):
    synthetic = session.synthetic

    def learn_friend(index):
        friend = synthetic.friends[index]
        group = Group(f"g{synthetic.group_indices[index]}", members=[friend.id])
        session.daemon.call(OBSERVE, Observation(session.account, friends=[friend], groups=[group]))
        session.suggest_groups(index + 1)

    def learn_photo(index):
        session.daemon.call(OBSERVE, Observation(session.account, photos=[synthetic.photos[index]]))
        session.suggest_from_words(index + 1)

    for noun, learn, refit in (
        ("friend", learn_friend, peer.prepare_friend_refit(synthetic)),
        (
            "photo",
            learn_photo,
            len(synthetic.photos) <= MAX_PEER_PHOTO_COUNT and peer.prepare_photo_refit(synthetic),
        ),
    ):
        learning_ms = measure_median_ms(learn, QUERY_INDICES[:LEARNED_COUNT], MAX_SECONDS_PER_ROW)
        yield f"Learn a {noun}, then suggest", format_ms(learning_ms)
        if refit:
            peer_ms = measure_median_ms(lambda run: run(), [refit] * 5, max_seconds=2)
            yield f"Baseline: refit on {noun}s", f"{format_ms(peer_ms)} ({peer_ms / learning_ms:.1f}×)"
