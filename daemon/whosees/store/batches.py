"""Splits a large observation into batches, so that no request blocks the daemon for long."""

from collections.abc import Iterator

from msgspec.structs import replace

from whosees_schema.observation import Observation

# Maximum number of friends and photos per batch. It bounds the duration of one request. Chosen by judgement.
RECORDS_PER_BATCH = 250


def split_observation(observation: Observation) -> Iterator[Observation]:
    """Yield batches that together equal `observation`.

    Friends come first, so that groups and photos can reference them by any alias.
    """
    if observation.all_friends or observation.all_groups:
        # `all_friends` and `all_groups` are valid only for the complete lists, so those are not split.
        yield replace(observation, photos=[])
        observation = replace(observation, friends=[], groups=[], all_friends=False, all_groups=False)
    if len(observation.friends) + len(observation.photos) <= RECORDS_PER_BATCH:
        yield observation
        return
    for start in range(0, len(observation.friends), RECORDS_PER_BATCH):
        friends = observation.friends[start : start + RECORDS_PER_BATCH]
        yield Observation(observation.account, friends=friends, known_only=observation.known_only)
    # Membership clears `no_group` unless the same observation states it, so those friends are repeated.
    member_ids = {id_ for group in observation.groups if not group.automatic for id_ in group.members or ()}
    repeated_friends = [
        friend for friend in observation.friends if friend.no_group and friend.id in member_ids
    ]
    yield replace(observation, friends=repeated_friends, photos=[])
    for start in range(0, len(observation.photos), RECORDS_PER_BATCH):
        photos = observation.photos[start : start + RECORDS_PER_BATCH]
        yield Observation(observation.account, photos=photos, known_only=observation.known_only)
