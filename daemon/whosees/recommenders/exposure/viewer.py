"""The subjects that are known to contain one viewer, and those that may."""

from dataclasses import dataclass

from whosees.policy.audience import FRIENDS, PUBLIC, Audience
from whosees.policy.membership import MembershipIndex
from whosees_schema.observation import Friend


@dataclass(frozen=True)
class Viewer:
    """`subjects` are known to contain the viewer, and `possible_subjects` may. Plans do not count."""

    subjects: set[str]
    possible_subjects: set[str]

    def can_open(self, audience: Audience) -> bool:
        """Return whether `audience` admits the viewer, going by the known memberships."""
        return not self.subjects.isdisjoint(audience.allow) and self.subjects.isdisjoint(audience.deny)

    def get_deciding_unknowns(self, audience: Audience) -> frozenset[str]:
        """Return the `possible_subjects` whose membership would reverse `can_open(audience)`."""
        if not self.subjects.isdisjoint(audience.deny):
            return frozenset()
        return (audience.deny if self.can_open(audience) else audience.allow) & self.possible_subjects


def build_viewer(membership: MembershipIndex, friend: Friend | None, used_subjects: set[str]) -> Viewer:
    """Return the viewer for `friend`, or for a stranger if it is None.

    `possible_subjects` is limited to `used_subjects`.
    """
    if friend is None:
        return Viewer({PUBLIC}, set())
    person = f"person:{friend.id}"
    if friend.gone:
        # A former friend can still open photos that allow them as a person.
        return Viewer({PUBLIC, person}, set())
    bit = membership.get_known_members(person)
    subjects = {
        PUBLIC,
        person,
        *(
            subject
            for subject in (FRIENDS, *membership.groups)
            if membership.get_known_members(subject) & bit
        ),
    }
    # An automatic group holds every friend, unless its complete member list says otherwise.
    subjects |= {
        subject for subject, group in membership.groups.items() if group.automatic and not group.complete
    }
    return Viewer(
        subjects,
        {subject for subject in used_subjects - subjects if membership.get_possible_members(subject) & bit},
    )


def get_new_friend_subjects(membership: MembershipIndex) -> set[str]:
    """Return the subjects of `membership` that contain every new friend automatically."""
    subjects = {PUBLIC, *(subject for subject, group in membership.groups.items() if group.automatic)}
    return subjects if membership.friends_are_followers else subjects | {FRIENDS}
