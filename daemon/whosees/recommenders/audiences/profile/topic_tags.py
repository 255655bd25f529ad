"""Lists the user's tags that each topic covers."""

from collections import Counter
from collections.abc import Generator, Iterable
from itertools import batched

import numpy as np

from whosees.features.photos import get_photo_matrices
from whosees.store.account import Account
from whosees.store.cache import AccountCache
from whosees.text.lexicon import TOPIC_CERTAIN_THRESHOLD, Lexicon
from whosees_schema.profile import TopicTags

# The tags scored between two yields, for which a suggestion may have to wait. Chosen by judgement.
_BATCH_SIZE = 128


def group_tags_by_topic(
    accounts: Iterable[Account], lexicon: Lexicon, shared_cache: AccountCache
) -> Generator[None, None, TopicTags]:
    """Return the tags in `accounts` that each topic of `lexicon` covers, most frequent first.

    It reads `accounts` before its first yield, and yields after each batch of tags whose topics are not
    in `shared_cache` yet.
    """
    photo_counts: Counter[str] = Counter()
    for account in accounts:
        matrices = get_photo_matrices(account)
        counts = matrices.item_phrase.sum(axis=0).astype(int).tolist()
        photo_counts += Counter(dict(zip(matrices.phrases.names, counts, strict=True)))
    columns_by_tag: dict[str, tuple[int, ...]] = shared_cache.get_or_compute(
        group_tags_by_topic, lexicon, dict
    )
    for tags in batched(
        [tag for tag in photo_counts if tag not in columns_by_tag], _BATCH_SIZE, strict=False
    ):
        for tag, is_covered in zip(tags, lexicon.score_topics(tags) >= TOPIC_CERTAIN_THRESHOLD, strict=True):
            columns_by_tag[tag] = tuple(np.flatnonzero(is_covered).tolist())
        yield
    tags_by_topic: dict[str, list[str]] = {name: [] for name in lexicon.topic_names}
    for tag in sorted(filter(columns_by_tag.get, photo_counts), key=lambda tag: (-photo_counts[tag], tag)):
        for column in columns_by_tag[tag]:
            tags_by_topic[lexicon.topic_names[column]].append(tag)
    return TopicTags(tags_by_topic)
