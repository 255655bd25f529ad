"""The counts that summarize an account."""

from collections import Counter

from whosees.policy.audience import create_audience
from whosees.recommenders.exposure.photos import classify_reach, get_all_friends_subjects
from whosees.service.plans.planning import count_pending_plans, list_assignable_groups
from whosees.store.account import Account
from whosees_schema.exposure import Reach
from whosees_schema.overview import AccountOverview, GroupSize


def summarize_account(account: Account) -> AccountOverview:
    """Return the counts of friends, group members, photos by reach, plans and decisions of `account`."""
    friend_ids = {friend.id for friend in account.friends if not friend.gone}
    unsorted_ids = friend_ids - {friend.id for friend in account.friends if friend.no_group}
    group_sizes = []
    for group in list_assignable_groups(account):
        member_ids = friend_ids.intersection(group.intended)
        unsorted_ids -= member_ids
        group_sizes.append(GroupSize(group.id, group.name or group.id, len(member_ids), group.is_draft))
    dependencies = account.photos.revision, get_all_friends_subjects(account)
    return AccountOverview(
        account.id,
        account.metadata.site,
        len(friend_ids),
        len(unsorted_ids),
        group_sizes,
        account.cache.get_or_compute(_count_reaches, dependencies, lambda: _count_reaches(account)),
        count_pending_plans(account),
        account.settings.tallies or {},
        bool(account.settings.paused),
    )


def _count_reaches(account: Account) -> dict[Reach, int]:
    rules = ((photo.access or {}).get("view") for photo in account.photos if not photo.gone)
    counts: Counter[Reach] = Counter()
    all_friends = get_all_friends_subjects(account)
    for rule, count in Counter(rule and (tuple(rule.allow), tuple(rule.deny)) for rule in rules).items():
        counts[classify_reach(create_audience(*rule), all_friends) if rule else "unknown"] += count
    return dict(counts)
