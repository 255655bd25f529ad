"""Read-only views of the privacy profile."""

from whosees.policy.expressions import parse_expression
from whosees.policy.labels import format_audience, format_subjects, get_subject_name
from whosees.recommenders.audiences.context import DEFAULT_MEASURE, DEFAULT_NEAREST_CARDS, SuggestionContext
from whosees.recommenders.audiences.profile.rule_vocabulary import build_rule_vocabulary
from whosees.text.lexicon import TOPICS
from whosees_schema.profile import (
    MatchRuleResponse,
    Person,
    ProfileCard,
    ProfileRelationship,
    ProfileResponse,
    ProfileTopic,
)
from whosees_schema.settings import Topic


def summarize_profile(
    context: SuggestionContext, *, include_relationships: bool, has_word_model: bool
) -> ProfileResponse:
    """Return the profile in `context`, with defaults filled in. Relationships exist only for an account."""
    lexicon, settings, cards = context.lexicon, context.settings, context.settings.cards or {}
    topics = []
    for name, sensitivity in zip(lexicon.topic_names, lexicon.sensitivities.tolist(), strict=True):
        topic = lexicon.user_topics.get(name, Topic())
        topics.append(
            ProfileTopic(name, sensitivity, bool(topic.sensitivity), name in TOPICS, topic.words, topic.rules)
        )
    relationships = [
        ProfileRelationship(
            name,
            subjects,
            format_subjects(subjects, context.account),
            name in context.relationships.mapped_groups,
        )
        for name, subjects in context.relationships.subjects.items()
    ]
    return ProfileResponse(
        topics,
        relationships if include_relationships else [],
        [
            ProfileCard(name, len(cards[name].tags), float(similarity))
            for name, similarity in zip(cards, context.card_matrix.similarity, strict=True)
        ],
        context.caution,
        settings.default_policy or {},
        settings.nearest_cards or DEFAULT_NEAREST_CARDS,
        settings.measure or DEFAULT_MEASURE,
        has_word_model,
        settings.thumbnails is not False,
        bool(settings.remove_location),
    )


def preview_rule(context: SuggestionContext, expression: str) -> MatchRuleResponse:
    """Return the audience and the friends that the rule `expression` selects in `context.account`."""
    account, membership = context.account, context.membership
    audience, unknown_names = context.relationships.resolve_expression(expression)
    ids = membership.to_ids(membership.get_admitted(audience) & membership.contacts)
    friends = [Person(id_, get_subject_name(f"person:{id_}", account)) for id_ in ids]
    known_fields = {field.name for field in build_rule_vocabulary(account).fields}
    unknown_fields = [name for name in parse_expression(expression).field_names if name not in known_fields]
    return MatchRuleResponse(
        audience.to_rule(),
        format_audience(audience, account),
        audience.is_public,
        friends,
        unknown_names,
        unknown_fields,
    )
