"""A copy of an account whose friends also have what linked records and photo tags say about them."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from whosees.identity.links.account_links import AccountLinks, Link
from whosees.store.account import Account
from whosees.store.table import INITIAL_REVISION
from whosees.text.friend_features import TAGGED_WITH
from whosees_schema.observation import Friend

# These describe the friend's account on one site, and not the person.
_SITE_ATTRIBUTES = frozenset({"relation", "server", "network", "email", "url", "friends_since"})
# A photo with more tagged people says little about any two of them. Chosen by judgement.
_MAX_TAGGED_COUNT = 12


class EnrichedAccount:
    """`view` has the groups of the account, and its friends with the additions. It is never stored."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self.view = Account(account.id, account.metadata)
        self._friends_revision = self._groups_revision = INITIAL_REVISION
        self._sources: object = None

    def apply_changes(self, links: AccountLinks) -> None:
        """Update `view` to the account's records and to `links`."""
        friends, groups = self._account.friends, self._account.groups
        sources = [(pair, pair.other.friends.revision) for pair in links.pairs], get_tagged_ids(self._account)
        revision = self._friends_revision if sources == self._sources else INITIAL_REVISION
        for friend in friends.list_changed_records(revision):
            self.view.friends.put(build_enriched_friend(friend, links.get_links(friend.id), links))
        for group in groups.list_changed_records(self._groups_revision):
            self.view.groups.put(group)
        self._sources, self._friends_revision, self._groups_revision = (
            sources,
            friends.revision,
            groups.revision,
        )


def get_enriched_account(links: AccountLinks) -> Account:
    """Return the cached, enriched copy of `links.account`, or the account itself if nothing can enrich it."""
    account = links.account
    if not (get_tagged_ids(account) or any(pair.links for pair in links.pairs)):
        return account
    enriched = account.cache.get_or_create(EnrichedAccount, account)
    enriched.apply_changes(links)
    return enriched.view


def build_enriched_friend(friend: Friend, friend_links: list[Link], links: AccountLinks) -> Friend:
    """Return `friend` with the attributes and mutual friends of `friend_links`, and who is tagged with them.

    The result is `friend` itself if there are none.
    """
    account = links.account
    additions = [
        (label, values)
        for link in friend_links
        for label, values in (link.friend.attributes or {}).items()
        if label not in _SITE_ATTRIBUTES
    ]
    if tagged := get_tagged_ids(account).get(friend.id):
        names = (person.name for person in map(account.friends.get, tagged) if person and person.name)
        additions.append((TAGGED_WITH, list(names)))
    mutuals = [id_ for link in friend_links for id_ in _map_mutuals(link, links)]
    if not (additions or mutuals):
        return friend
    attributes = dict(friend.attributes or {})
    for label, values in additions:
        attributes[label] = _merge_values(attributes.get(label), values)
    return replace(
        friend, attributes=attributes, mutuals=_merge_values(friend.mutuals, mutuals) or friend.mutuals
    )


def get_tagged_ids(account: Account) -> dict[str, list[str]]:
    """Return, by friend id, everyone who is tagged in a photo of them and others, themselves included."""

    def collect_tagged_ids() -> dict[str, list[str]]:
        tagged = defaultdict[str, set[str]](set)
        for photo in account.photos:
            if photo.people and 1 < len(photo.people) <= _MAX_TAGGED_COUNT:
                for id_ in photo.people:
                    tagged[id_].update(photo.people)
        return {id_: sorted(ids) for id_, ids in tagged.items()}

    return account.cache.get_or_compute(get_tagged_ids, account.photos.revision, collect_tagged_ids)


def _map_mutuals(link: Link, links: AccountLinks) -> list[str]:
    own_ids = next(pair for pair in links.pairs if pair.other is link.account).own_ids
    return [own_ids[id_] for id_ in link.friend.mutuals or () if id_ in own_ids]


def _merge_values(first: list[str] | None, second: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*(first or ()), *second]))
