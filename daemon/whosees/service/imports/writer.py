"""Assigns a parsed export to accounts, and sends it to the service in batches."""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Protocol

import msgspec
from msgspec.structs import astuple, replace

from whosees.errors import BadInputError
from whosees.i18n import create_text, join_list, join_sentences
from whosees.identity.reconcile import (
    get_unclaimed_account_id,
    merge_observations,
)
from whosees.importers.export_parser import ParsedExport
from whosees.service.images.intake import validate_photo
from whosees.store.batches import split_observation
from whosees_schema.base import MAX_ITEMS, MAX_REQUEST_BYTES, Empty, Message, Route
from whosees_schema.daemon import STATUS
from whosees_schema.imports import (
    COMPARE_FRIENDS,
    IMPORT_BATCH,
    CompareFriendsRequest,
    ImportBatchRequest,
    ImportedAccount,
    ImportedGroup,
    ImportReport,
)
from whosees_schema.observation import Friend, Observation, RecordCounts
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT

_EMPTY_EXPORT_NOTE = create_text("import_empty")


class RouteCaller(Protocol):
    """Sends `request` to `route`, in this process or over HTTP, and returns the response."""

    def __call__[Request: Message, Response: Message](
        self, route: Route[Request, Response], request: Request, /
    ) -> Response: ...


class ImportWriter:
    """Iterate to store an export. Each iteration sends one batch, and yields its record count.

    `total` is the sum of those counts, and `report` is complete after the last iteration. Before the
    first, it is a preview: what was read, and for which account.
    `account_ids` maps each account id in the export to the one under which it is stored.
    """

    def __init__(
        self,
        call_route: RouteCaller,
        export: ParsedExport,
        account_id: str | None,
        is_newer: bool,
        *,
        may_lag: bool = False,
    ) -> None:
        """`account_id` overrides the account of `export`. If `is_newer`, its fields replace stored ones.

        With `may_lag`, suggestions need not reflect the batches until the caller ends the import.
        """
        self._call_route = call_route
        self._sites = {summary.account: summary.site for summary in call_route(STATUS, Empty()).accounts}
        self._is_newer, self._may_lag, self._import_id = is_newer, may_lag, secrets.token_hex(4)
        self.report = ImportReport(
            [],
            dict(+export.skip_counts.skipped),
            dict(+export.skip_counts.not_understood),
            list(export.skip_counts.notes),
        )
        export_ids = {observation.account for observation in export.observations}
        if account_id is not None and len(export_ids - {GLOBAL_SETTINGS_ACCOUNT}) > 1:
            raise BadInputError("several_accounts", create_text("import_several_accounts"))
        # The accounts that take over an earlier export of their site that named no owner.
        self._claiming_ids = {
            observation.account
            for observation in export.observations
            if account_id is None
            and observation.site
            and self._list_site_accounts(observation.site) == [get_unclaimed_account_id(observation.site)]
        }
        histories = defaultdict(list)
        self.account_ids: dict[str, str] = {}
        for observation in export.observations:
            # An invalid photo must fail the import before any batch is stored.
            for photo in observation.photos:
                validate_photo(photo)
            assigned = self._assign_account(observation, account_id)
            self.account_ids[observation.account] = assigned.account
            histories[assigned.account].append(assigned)
        # Filling gaps line by line would restore what a later line of our own format removes.
        self._observations = [
            observation
            for id_, history in histories.items()
            for observation in (
                history if len(history) == 1 or self._should_overwrite(id_) else merge_observations(history)
            )
        ]
        self.total = sum(sum(astuple(_count_records(observation))) for observation in self._observations)
        self._results = _summarize_observations(self._observations)
        self.report.accounts = [
            result for id_, result in self._results.items() if id_ != GLOBAL_SETTINGS_ACCOUNT
        ]
        if not self._observations:
            self.report.notes.append(_EMPTY_EXPORT_NOTE)

    def __iter__(self) -> Iterator[int]:
        self.report.import_id = self._import_id if self._observations else None
        for observation in self._observations:
            id_, result = observation.account, self._results[observation.account]
            claims = id_ in self._claiming_ids and id_ not in self._sites
            for batch in chain.from_iterable(map(_split_oversized_batch, split_observation(observation))):
                request = ImportBatchRequest(
                    batch, self._should_overwrite(id_), claims, self._may_lag, self._import_id
                )
                response = self._call_route(IMPORT_BATCH, request)
                result.changed = _add_counts(result.changed, response.changed)
                result.kept += response.kept
                yield sum(astuple(_count_records(batch)))
        if (settings_result := self._results.get(GLOBAL_SETTINGS_ACCOUNT)) and settings_result.kept:
            self.report.notes.append(create_text("import_settings_kept"))

    def _should_overwrite(self, account_id: str) -> bool:
        """A new account has no stored field to protect."""
        return self._is_newer or (account_id != GLOBAL_SETTINGS_ACCOUNT and account_id not in self._sites)

    def _list_site_accounts(self, site: str) -> list[str]:
        return [id_ for id_, account_site in self._sites.items() if account_site == site]

    def _assign_account(self, observation: Observation, account_id: str | None) -> Observation:
        if observation.account == GLOBAL_SETTINGS_ACCOUNT:
            return observation
        site = observation.site
        if account_id is None and site and observation.account == get_unclaimed_account_id(site):
            account_id = self._infer_owner(site, observation.friends)
        return replace(observation, account=account_id or observation.account)

    def _infer_owner(self, site: str, friends: list[Friend]) -> str | None:
        """Return the user's one account on `site` that can have `friends`, and add a note to the report."""
        unclaimed_id, people = (
            get_unclaimed_account_id(site),
            [Friend(friend.id, friend.aliases, friend.name) for friend in friends[:MAX_ITEMS]],
        )
        site_ids = self._list_site_accounts(site)
        other_ids = [
            id_
            for id_ in site_ids
            if self._call_route(COMPARE_FRIENDS, CompareFriendsRequest(id_, people)).is_other_account
        ]
        ids = [id_ for id_ in site_ids if id_ not in (unclaimed_id, *other_ids)]
        if len(ids) > 1:
            raise BadInputError(
                "which_account",
                create_text("import_which_account", accounts=join_list(ids, None)),
                choices=ids,
            )
        if not ids and unclaimed_id in other_ids:
            raise BadInputError(
                "which_account",
                create_text("import_which_new_account", account=unclaimed_id),
                choices=site_ids,
            )
        if ids:
            destination = create_text("import_inferred_owner", account=ids[0])
        else:
            destination = create_text("import_kept_apart" if other_ids else "import_unclaimed")
        note = join_sentences(create_text("import_no_owner"), destination)
        if note not in self.report.notes:
            self.report.notes.append(note)
        return ids[0] if ids else None


def _summarize_observations(observations: list[Observation]) -> dict[str, ImportedAccount]:
    """Return what `observations` hold, by account id."""
    results: dict[str, ImportedAccount] = {}
    friend_ids: defaultdict[str, set[str]] = defaultdict(set)
    for observation in observations:
        id_ = observation.account
        result = results.setdefault(id_, ImportedAccount(id_, None, RecordCounts(), RecordCounts(), 0, []))
        result.site = observation.site or result.site
        friend_ids[id_].update(friend.id for friend in observation.friends)
        # `split_observation` repeats some friends, so our own export can list one twice.
        result.read = replace(
            _add_counts(result.read, _count_records(observation)), friends=len(friend_ids[id_])
        )
        result.groups += [
            ImportedGroup(group.name or group.id, len(group.members or ())) for group in observation.groups
        ]
    return results


def _split_oversized_batch(batch: Observation) -> Iterator[Observation]:
    """Halve `batch` until each part fits in a request, which would otherwise fail in mid-import."""
    kind = "photos" if len(batch.photos) > 1 else "groups" if len(batch.groups) > 1 else "friends"
    records = getattr(batch, kind)
    is_divisible = len(records) > 1 and not (batch.all_friends or batch.all_groups)
    if not is_divisible or len(msgspec.json.encode(batch)) < MAX_REQUEST_BYTES // 2:
        yield batch
        return
    for half in (records[: len(records) // 2], records[len(records) // 2 :]):
        yield from _split_oversized_batch(replace(batch, **{kind: half}))


def _count_records(observation: Observation) -> RecordCounts:
    return RecordCounts(len(observation.friends), len(observation.groups), len(observation.photos))


def _add_counts(first: RecordCounts, second: RecordCounts) -> RecordCounts:
    return RecordCounts(*map(sum, zip(astuple(first), astuple(second), strict=True)))
