"""Finds the friends of one account among those of another, by address or by a name that is rare enough."""

from collections.abc import Iterator
from functools import cached_property
from math import prod

from whosees.identity.links.index import PersonIndex
from whosees.identity.links.keys import PersonKeys
from whosees_schema.links import LinkEvidence

# A name links two records from these odds that they are one person. Tuned with tests/benchmarks/links.py,
# on seed 0 of the American names.
_MIN_NAME_ODDS = 70
# The frequency of a name's word is smoothed toward that of a typical word, which weighs this many people.
_TYPICAL_TOKEN_FREQUENCY, _PRIOR_PERSON_COUNT = 1 / 2_000, 300
# The share of an account's friends who are in another is taken to be at most this.
_MAX_OVERLAP = 0.95
# Above this probability that two people share a name, few names are in use. Tuned on seeds 1 and 2.
_MAX_DIVERSE_COLLISION_RATE = 5e-5
# The estimate of that probability starts from this many pairs of different names.
_PRIOR_PAIR_COUNT = 10_000
_MIN_NAME_TOKEN_COUNT = 2


class AccountMatcher:
    """Matches the people of `own` with those of `other`. It is valid until either's `revision` changes."""

    def __init__(self, own: PersonIndex, other: PersonIndex) -> None:
        self._own, self._other = own, other
        self._collision_rate = _estimate_collision_rate(own, other)
        coincidence_count = own.named_count * other.named_count * self._collision_rate
        self._shared_count = len(own.ids_by_name.keys() & other.ids_by_name.keys()) - coincidence_count

    @cached_property
    def matches(self) -> dict[str, dict[str, LinkEvidence]]:
        """The result of `match_person` for each stored friend who has one."""
        results = ((id_, self.match_person(id_, keys)) for id_, keys in self._own.keys_by_id.items())
        return {id_: matches for id_, matches in results if matches}

    def match_person(self, id_: str, keys: PersonKeys) -> dict[str, LinkEvidence]:
        """Return the evidence by id in `other`, for the friend `id_` with `keys`, who need not be stored."""
        if matches := dict(_match_addresses(self._own, self._other, id_, keys)):
            return matches
        candidates = self._other.ids_by_name.get(keys.name, ())
        if len(candidates) != 1 or self._own.ids_by_name.get(keys.name, set()) - {id_}:
            return {}
        (other_id,) = candidates
        # The candidate may be somebody else by their address.
        if any(_match_addresses(self._other, self._own, other_id, self._other.keys_by_id[other_id])):
            return {}
        return {other_id: "name"} if self._is_rare_name(id_, keys.name) else {}

    def _is_rare_name(self, id_: str, name: tuple[str, ...]) -> bool:
        """Compare the chance that one of the shared people has `name` with that of two namesakes."""
        if sum(len(token) > 1 or not token.isascii() for token in name) < _MIN_NAME_TOKEN_COUNT:
            return False
        own, other = self._own, self._other
        stored_keys = own.keys_by_id.get(id_)
        is_counted = stored_keys is not None and stored_keys.name == name
        smaller_size, larger_size = sorted((own.named_count + (not is_counted), other.named_count))
        overlap = min(max(self._shared_count + (not is_counted), 1) / smaller_size, _MAX_OVERLAP)
        person_count = smaller_size + larger_size + _PRIOR_PERSON_COUNT
        prior_count = _TYPICAL_TOKEN_FREQUENCY * _PRIOR_PERSON_COUNT
        name_frequency = prod(
            (own.token_counts[token] + other.token_counts[token] - 1 - is_counted + prior_count)
            / person_count
            for token in set(name)
        )
        # Where few names are in use, even one whose words seem rare is frequent.
        name_frequency = max(name_frequency, self._collision_rate - _MAX_DIVERSE_COLLISION_RATE)
        unshared_count = larger_size - overlap * smaller_size
        return overlap >= _MIN_NAME_ODDS * (1 - overlap) * unshared_count * name_frequency


def _estimate_collision_rate(own: PersonIndex, other: PersonIndex) -> float:
    """Return the probability that two different people have one name, from the namesakes in each index."""
    duplicate_count = sum(index.named_count - len(index.ids_by_name) for index in (own, other))
    return duplicate_count / ((own.named_count**2 + other.named_count**2) / 2 + _PRIOR_PAIR_COUNT)


def _match_addresses(
    own: PersonIndex, other: PersonIndex, id_: str, keys: PersonKeys
) -> Iterator[tuple[str, LinkEvidence]]:
    """Yield the people of `other` who have one of the addresses in `keys`, or whose profile points to one."""
    for addresses, own_ids, other_ids in (
        (keys.claims, own.ids_by_claim, other.ids_by_address),
        (keys.addresses, own.ids_by_address, other.ids_by_claim),
        (keys.addresses, own.ids_by_address, other.ids_by_address),
    ):
        for address in sorted(address for address in addresses if address in other_ids):
            # A couple can share an address, and colleagues can point to one page.
            is_shared = len(other_ids[address]) > 1 or own_ids.get(address, set()) - {id_}
            for other_id in sorted(other_ids[address]):
                other_keys = other.keys_by_id[other_id]
                if address in (keys.moved_from, other_keys.moved_from):
                    yield other_id, "moved"
                elif not is_shared or (keys.name and keys.name == other_keys.name):
                    yield (
                        other_id,
                        "address" if address in keys.addresses & other_keys.addresses else "profile",
                    )
