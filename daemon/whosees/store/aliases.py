"""Decides whether two records that share an identifier are one entity."""

import re

from whosees_schema.observation import Record

# A site can reassign an identifier of these namespaces, so a shared one does not prove identity.
REASSIGNABLE_NAMESPACES = frozenset({"address", "url", "alias", "named"})
# One entity can have several identifiers of these namespaces, so different ones do not disprove identity.
MULTIVALUED_NAMESPACES = REASSIGNABLE_NAMESPACES | {"contact"}

_PREFIX = re.compile(r"([a-z]+):")


def get_namespace(identifier: str) -> str:
    """Return "url", "address", the prefix of `identifier` (as in `guid:1`), or "key" for any other."""
    if "://" in identifier:
        return "url"
    if prefix := _PREFIX.match(identifier):
        return prefix[1]
    return "address" if "@" in identifier else "key"


def is_permanent(identifier: str) -> bool:
    """Return whether `identifier` is outside the namespaces that sites reassign."""
    return get_namespace(identifier) not in REASSIGNABLE_NAMESPACES


def is_same_entity(first: Record, second: Record) -> bool:
    """Return whether `first` and `second`, which share an id or alias, describe one entity.

    False means that the shared identifiers were reassigned from one entity to another.
    """
    first_ids, second_ids = {first.id, *first.aliases}, {second.id, *second.aliases}
    shared_ids = first_ids & second_ids
    shared_primary_ids = shared_ids & {first.id, second.id}
    if first.id == second.id or any(map(is_permanent, shared_primary_ids)):
        return True
    first_namespaces = set(map(get_namespace, first_ids - shared_ids))
    second_namespaces = set(map(get_namespace, second_ids - shared_ids))
    if (first_namespaces & second_namespaces) - MULTIVALUED_NAMESPACES:
        return False
    if shared_primary_ids or any(map(is_permanent, shared_ids)):
        return True
    return get_namespace(first.id) != get_namespace(second.id)
