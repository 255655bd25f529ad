"""Stage 3: evaluates the rules that the user wrote for their topics."""

from functools import reduce
from typing import NamedTuple

from whosees.errors import BadInputError
from whosees.i18n import create_text, join_list
from whosees.policy.audience import ONLY_ME, Audience
from whosees.policy.narrowing import intersect_audiences
from whosees.policy.relationships import RELATIONSHIPS
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.audiences.formatting import find_topic_concept, get_topic_label, quote_term
from whosees.text.lexicon import TOPIC_CERTAIN_THRESHOLD, TOPIC_LIKELY_THRESHOLD


class RuleResult(NamedTuple):
    """`covered_topics` index the lexicon's names: the topics with a rule that the photo is plainly in."""

    audience: Audience
    covered_topics: list[int]
    reasons: list[str]
    warnings: list[str]


def evaluate_topic_rules(evidence: Evidence) -> RuleResult | None:
    """Return the intersection of the rules for `evidence.operation` that apply, or None if none does.

    The text of a rule is never quoted: it may name groups of another account.
    """
    context, query = evidence.context, evidence.query
    audiences, covered_topics, reasons, warnings = [], [], [], []
    for name, topic in context.lexicon.user_topics.items():
        column = context.lexicon.topic_names.index(name)
        if evidence.operation not in topic.rules or query.topics[column] < TOPIC_LIKELY_THRESHOLD:
            continue
        if query.topics[column] >= TOPIC_CERTAIN_THRESHOLD:
            covered_topics.append(column)
        label = get_topic_label(name)
        if concept_name := find_topic_concept(query, column):
            reasons.append(create_text("reason_rule_by_concept", topic=label, concept=concept_name))
        else:
            term = quote_term(query.terms[query.term_features.topics[:, column].argmax()])
            reasons.append(create_text("reason_rule_by_term", topic=label, term=term))
        try:
            resolved, unknown_names = context.relationships.resolve_expression(
                topic.rules[evidence.operation]
            )
        except BadInputError:
            # Only an imported profile can hold such a rule.
            resolved, unknown_names = ONLY_ME, []
            warnings.append(create_text("warning_rule_invalid", topic=label))
        # A suggestion repeats no name that may be a group or a person of another account.
        if context.has_other_accounts and not set(unknown_names) <= set(RELATIONSHIPS):
            warnings.append(create_text("warning_rule_unknown_name", topic=label))
        elif unknown_names:
            warnings.append(describe_unknown_names(label, unknown_names))
        audiences.append(resolved)
    if not audiences:
        return None
    intersection = reduce(
        lambda first, second: intersect_audiences(first, second, context.membership), audiences
    )
    return RuleResult(intersection, covered_topics, reasons, warnings)


def describe_unknown_names(topic_label: str, names: list[str]) -> str:
    """Return the warning that the rule for `topic_label` has `names` that the account lacks."""
    quoted_names = join_list(create_text("label_quote", text=name) for name in names)
    return create_text("warning_rule_missing_names", topic=topic_label, names=quoted_names)
