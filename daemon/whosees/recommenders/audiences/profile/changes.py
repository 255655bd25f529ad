"""Turns a profile change into settings. Topics change by field, so stale clients overwrite nothing else."""

from collections.abc import Mapping

import msgspec

from whosees.errors import BadInputError, NotFoundError, describe_validation_error
from whosees.i18n import create_text
from whosees.policy.expressions import parse_expression
from whosees.store.account import Account
from whosees.text.lexicon import TOPICS
from whosees.text.normalization import normalize_text
from whosees.text.terms import create_term
from whosees_schema.profile import ChangeProfileRequest, TopicChange
from whosees_schema.settings import MAX_CARDS, MAX_TOPICS, Settings, Topic


def apply_topic_change(topics: Mapping[str, Topic], name: str, change: TopicChange) -> Topic:
    """Return the topic `name` of `topics`, which are keyed by normalized name, with `change` applied.

    Raises BadInputError if `change.create` is set and the topic exists, or if the result exceeds a limit.
    """
    key = normalize_text(name)
    if change.create and (key in topics or key in TOPICS):
        raise BadInputError("topic_exists", create_text("profile_topic_exists", topic=key))
    topic = topics.get(key, Topic())
    words = dict.fromkeys([*topic.words, *change.add_words])
    rules = {**topic.rules, **change.rules}
    fields = {
        "sensitivity": change.sensitivity or topic.sensitivity,
        "words": [word for word in words if word not in change.remove_words],
        "rules": {operation: expression for operation, expression in rules.items() if expression},
    }
    try:
        return msgspec.convert(fields, Topic)
    except msgspec.ValidationError as error:
        raise BadInputError(
            "invalid", create_text("profile_topic_invalid", topic=key, cause=describe_validation_error(error))
        ) from None


def build_user_settings(stored: Settings, change: ChangeProfileRequest) -> Settings:
    """Return the fields of the global settings `stored` that `change` replaces, with their new values.

    Raises BadInputError if a topic name or rule is invalid, or if the result exceeds a limit.
    """
    stored_topics = {normalize_text(name): topic for name, topic in (stored.topics or {}).items()}
    topics: dict[str, Topic | None] = {
        normalize_text(name): apply_topic_change(stored_topics, name, topic_change)
        for name, topic_change in change.topic_changes.items()
    }
    topics |= {normalize_text(name): topic for name, topic in change.topics.items()}
    for name, topic in [*change.topics.items(), *change.topic_changes.items()]:
        if not create_term(name).key:
            raise BadInputError("invalid", create_text("profile_topic_unnamed"))
        for expression in topic.rules.values() if topic else ():
            if expression is not None:
                parse_expression(expression)
    settings = Settings(
        caution=change.caution,
        default_policy=_merge_changes(stored.default_policy, change.default_policy),
        topics=_merge_changes(stored_topics, topics),
        cards=_merge_changes(stored.cards, change.cards),
        nearest_cards=change.nearest_cards,
        measure=change.measure,
        thumbnails=change.thumbnails,
        remove_location=change.remove_location,
    )
    if len(settings.topics or ()) > MAX_TOPICS or len(settings.cards or ()) > MAX_CARDS:
        raise BadInputError(
            "too_many", create_text("profile_too_large", topic_count=MAX_TOPICS, card_count=MAX_CARDS)
        )
    return settings


def build_account_settings(account: Account, change: ChangeProfileRequest) -> Settings:
    """Return the relationships of `account` after `change`. Raises NotFoundError for an unknown group."""
    by_name = {normalize_text(group.name): group for group in account.groups if group.name and not group.gone}

    def resolve_group_id(name: str) -> str:
        if not (group := account.groups.get(name) or by_name.get(normalize_text(name))):
            raise NotFoundError(
                "no_such_group", create_text("profile_no_such_group", account=account.id, name=name)
            )
        return group.id

    group_ids = {
        relationship: groups and list(map(resolve_group_id, groups))
        for relationship, groups in change.relationships.items()
    }
    return Settings(relationships=_merge_changes(account.settings.relationships, group_ids))


def _merge_changes[K, V](stored: Mapping[K, V] | None, changes: Mapping[K, V | None]) -> dict[K, V] | None:
    """Return `stored` updated by `changes`, in which None deletes a key. None if `changes` is empty."""
    if not changes:
        return None
    return {key: value for key, value in {**(stored or {}), **changes}.items() if value is not None}
