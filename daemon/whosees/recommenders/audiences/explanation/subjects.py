"""Ranks the subjects of a decision."""

from whosees.policy.audience import FRIENDS, PUBLIC, create_audience, get_subject_kind
from whosees.recommenders.audiences.decision import Decision
from whosees.recommenders.exclusions import remove_excluded
from whosees_schema.audiences import RankedSubject


def rank_subjects(decision: Decision) -> list[RankedSubject]:
    """Return every group, and the people with evidence for them, best first. Among equals, public is last."""
    context, probabilities = decision.evidence.context, decision.estimate.subjects
    if decision.rule:
        learned_order = sorted(probabilities, key=lambda subject: -probabilities[subject])
        probabilities = dict.fromkeys(learned_order, 0.0) | dict.fromkeys(
            sorted(decision.audience.allow), 1.0
        )
    probabilities = (
        dict.fromkeys([*probabilities, *context.membership.groups, FRIENDS, PUBLIC], 0.0) | probabilities
    )
    persons = create_audience(subject for subject in probabilities if get_subject_kind(subject) == "person")
    omitted = context.membership.unsuggestable | (
        persons.allow - remove_excluded(persons, context.account).allow
    )
    order = sorted(probabilities, key=lambda subject: (-probabilities[subject], subject == PUBLIC))
    return [
        RankedSubject(subject, min(float(probabilities[subject]), 1))
        for subject in order
        if subject not in omitted
    ]
