"""Stage 5: turns audiences into choices that the site can express."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from whosees.i18n import create_text
from whosees.policy.audience import ALL_FRIENDS, EVERYONE, ONLY_ME, Audience
from whosees.policy.labels import format_audience
from whosees.policy.membership import MembershipIndex
from whosees.policy.narrowing import intersect_audiences, is_wider, narrow_audience
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.exclusions import get_exclusions, remove_excluded
from whosees_schema.access import Access, Operation, SiteCapabilities
from whosees_schema.audiences import AudienceChoice

# The number of choices that are shown beside the suggestion and the standard audiences.
_MAX_ALTERNATIVE_COUNT = 4
_STANDARD_AUDIENCES = (ONLY_ME, ALL_FRIENDS, EVERYONE)


def _narrow_without_excluded(
    intended: Audience, site: SiteCapabilities, membership: MembershipIndex
) -> Audience | None:
    """Return the nearest subset of `intended` that `site` can express without the excluded people."""
    narrowed = (
        narrow_audience(remove_excluded(intended, membership.account), site, membership)
        if site.operations
        else None
    )
    # Narrowing can turn public into friends, to which further exclusions apply.
    return narrowed and narrow_audience(remove_excluded(narrowed, membership.account), site, membership)


class AudienceOptionBuilder:
    """Builds the choices for the site's primary operation.

    `secondary_audiences` are the intended audiences of the other operations. `current` is the audience that
    the site's control shows, if known. `narrow_to_site(audience)` returns the nearest expressible subset.
    """

    def __init__(
        self,
        context: SuggestionContext,
        secondary_audiences: dict[Operation, Audience | None],
        current: Audience | None,
    ) -> None:
        self._context, self._secondary_audiences, self._current = context, secondary_audiences, current
        account, site, membership = context.account, context.site, context.membership
        self.narrow_to_site: Callable[[Audience], Audience | None] = account.cache.get_or_compute(
            narrow_audience,
            (site, membership, get_exclusions(account)),
            lambda: lru_cache(1_024)(partial(_narrow_without_excluded, site=site, membership=membership)),
        )

    def build_choices(self, best: Audience | None, alternatives: Iterable[Audience]) -> list[AudienceChoice]:
        """Return `best`, the first `alternatives`, then only me, friends and public, all narrowed to the
        site.
        """
        others = dict.fromkeys(
            self.narrow_to_site(audience) for audience in alternatives if audience not in _STANDARD_AUDIENCES
        )
        offered = dict.fromkeys(
            [best, *list(others)[:_MAX_ALTERNATIVE_COUNT], *map(self.narrow_to_site, _STANDARD_AUDIENCES)]
        )
        distinct: list[Audience] = []
        for audience in offered:
            if audience is not None and not any(self._is_duplicate(audience, other) for other in distinct):
                distinct.append(audience)
        choices = [self._build_choice(audience) for audience in distinct]
        empty_label = (
            create_text("choice_none_narrow_enough")
            if self._context.operations
            else create_text("choice_no_setting")
        )
        return choices if best else [AudienceChoice(empty_label, {}), *choices]

    def _is_duplicate(self, first: Audience, second: Audience) -> bool:
        """Whether `first` and `second` differ only in denying people whom neither would admit."""
        membership = self._context.membership
        return (
            first.allow == second.allow
            and not is_wider(first, second, membership)
            and not is_wider(second, first, membership)
        )

    def _build_choice(self, primary_audience: Audience) -> AudienceChoice:
        context, primary_operation = self._context, self._context.operations[0]
        access: Access = {primary_operation: primary_audience.to_rule()}
        for operation, intended in self._secondary_audiences.items():
            if intended and primary_operation == "view":
                intended = intersect_audiences(intended, primary_audience, context.membership)
            if intended and (expressible := self.narrow_to_site(intended)):
                access[operation] = expressible.to_rule()
        is_wider_than_current = self._current is not None and is_wider(
            primary_audience, self._current, context.membership
        )
        return AudienceChoice(
            format_audience(primary_audience, context.account), access, is_wider_than_current
        )
