"""Xu and Sun's item-tag, group-item and visitor-item matrices."""

import math
import sys
from array import array
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whosees.features.incidence import Axis, IncidenceMatrix
from whosees.policy.audience import PUBLIC, Audience, get_subject_kind, to_audience
from whosees.store.account import Account
from whosees.store.table import INITIAL_REVISION
from whosees.text.terms import extract_photo_terms
from whosees_schema.access import OPERATIONS, Access, Operation, Rule
from whosees_schema.observation import Photo

UNKNOWN = -1
# The subject of a photo that is for the user alone.
NOBODY = "nobody"


class PhotoMatrices:
    """Every photo has a row, and every distinct audience an index in `audiences`.

    Subject-item matrices have one column for each of `get_history_rows(operation)`, in that order.
    """

    def __init__(self, account: Account) -> None:
        self._account = account
        self.photos, self.tags, self.subjects = Axis(), Axis(), Axis()
        self.subjects.add(PUBLIC)
        self.phrases = Axis()  # every spelling: "beach day" and "beachday" are one tag and two phrases
        self.audiences: list[Audience] = []
        self.embeddings: list[bytes | None] = []  # `Photo.embedding`, by row
        self.revision = 0
        self._table_revision = INITIAL_REVISION
        self._pending_photos: dict[str, Photo] = {}
        self._index_by_audience: dict[Audience, int] = {}
        self._index_by_rule: dict[object, int] = {}  # few rules are distinct, so each is made canonical once
        self._tags = IncidenceMatrix(self.photos, self.tags)
        self._phrases = IncidenceMatrix(self.photos, self.phrases)
        self._allowed = IncidenceMatrix(Axis(), self.subjects)
        self._audience_indices = {operation: array("q") for operation in OPERATIONS}
        self._known_counts = dict.fromkeys(OPERATIONS, 0)  # the rows whose audience is not UNKNOWN
        self._times, self._versions = array("d"), array("q")
        self._deleted = array("b")
        self._queued_count = 0
        self._spellings: dict[str, tuple[str, ...]] = {}  # by tag key, including unused ones

    @property
    def operations(self) -> set[Operation]:
        """The operations for which some photo has a known audience."""
        return {operation for operation, count in self._known_counts.items() if count}

    @property
    def item_phrase(self) -> csr_array:
        return self._phrases.to_csr()

    @property
    def deleted(self) -> NDArray[np.bool_]:
        """For each row, whether the photo was deleted on the site."""
        return np.array(self._deleted, bool)

    @property
    def item_tag(self) -> csr_array:
        return self._tags.to_csr()

    @property
    def audience_subject(self) -> csr_array:
        return self._allowed.to_csr()

    def get_row_versions(self) -> NDArray[np.intp]:
        """For each row, a number that changes when its terms, image or audiences do."""
        return np.array(self._versions)

    def select_spellings(self) -> list[str]:
        """Return the most frequent spelling of each of `tags`. Ties are broken alphabetically."""
        counts = dict(zip(self.phrases.names, self.item_phrase.sum(axis=0).tolist(), strict=True))
        return [
            min(self._spellings[key], key=lambda phrase: (-counts[phrase], phrase)) for key in self.tags.names
        ]

    def get_audience_indices(self, operation: Operation) -> NDArray[np.intp]:
        """For each row, the index of its audience for `operation`, or UNKNOWN."""
        return np.array(self._audience_indices[operation])

    def get_history_rows(self, operation: Operation, *, include_deleted: bool = False) -> NDArray[np.intp]:
        """Return the rows whose audience for `operation` is known, oldest first.

        An undated photo is as new as any before it. Deleted photos are visible to nobody, so only a
        caller that learns from the rows sets `include_deleted`.
        """
        times = np.array(self._times)
        order = np.argsort(np.where(times > -math.inf, times, np.maximum.accumulate(times)), kind="stable")
        included = (self.get_audience_indices(operation) != UNKNOWN) & (include_deleted | ~self.deleted)
        return np.asarray(order[included[order]])

    def get_audience_index(self, audience: Audience) -> int:
        """Return the index of `audience` in `audiences`, or UNKNOWN."""
        return self._index_by_audience.get(audience, UNKNOWN)

    def build_group_item_matrix(self, operation: Operation = "view") -> tuple[list[str], csr_array]:
        """Return the groups, including `public` and `friends`, and their matrix (groups, photos)."""
        return self._build_subject_item_matrix(operation, ("public", "friends", "group"))

    def build_visitor_item_matrix(self, operation: Operation = "view") -> tuple[list[str], csr_array]:
        """Return the people who are allowed by name, and their matrix (people, photos)."""
        return self._build_subject_item_matrix(operation, ("person",))

    def _build_subject_item_matrix(
        self, operation: Operation, kinds: tuple[str, ...]
    ) -> tuple[list[str], csr_array]:
        names = [subject for subject in self.subjects.names if get_subject_kind(subject) in kinds]
        subject_item = self.audience_subject[
            self.get_audience_indices(operation)[self.get_history_rows(operation)]
        ].T.tocsr()
        return names, subject_item[self.subjects.get_known_indices(names)]

    def apply_changes(self, max_count: int | None = None) -> bool:
        """Apply at most `max_count` changed photos, and return whether none remain."""
        table = self._account.photos
        if self._table_revision != table.revision:
            # New photos take rows in table order, as after a restart, not in the order of their last change.
            for photos in (
                islice(table, self._queued_count, None),
                table.list_changed_records(self._table_revision),
            ):
                self._pending_photos |= {photo.id: photo for photo in photos}
            self._table_revision, self._queued_count = table.revision, len(table)
        for id_ in list(islice(self._pending_photos, max_count)):
            self._update_row(self._pending_photos.pop(id_))
            self.revision += 1
        if not self._pending_photos:
            self._pending_photos = {}  # an emptied dictionary is still slow to iterate
        return not self._pending_photos

    def _update_row(self, photo: Photo) -> None:
        row, terms, access = self.photos.add(photo.id), extract_photo_terms(photo), get_training_access(photo)
        if row == len(self._times):
            self._times.append(0)
            self._deleted.append(False)
            self.embeddings.append(None)
            for column in (self._versions, *self._audience_indices.values()):
                column.append(UNKNOWN)
        for term in terms:
            if term.words not in (spellings := self._spellings.get(term.key, ())):
                self._spellings[term.key] = (*spellings, term.words)
        keys = [term.key for term in terms]
        phrases = [term.words for term in terms]
        self._tags.set_row(photo.id, keys)
        self._phrases.set_row(photo.id, phrases)
        audience_indices = {operation: self._add_rule(rule) for operation, rule in access.items()}
        for operation, column in self._audience_indices.items():
            self._known_counts[operation] += (operation in audience_indices) - (column[row] != UNKNOWN)
            column[row] = audience_indices.get(operation, UNKNOWN)
        self._times[row] = get_training_time(photo)
        self._deleted[row] = bool(photo.gone)
        self.embeddings[row] = photo.embedding
        self._versions[row] = hash((row, photo.embedding, *keys, *phrases, *audience_indices.items()))

    def _add_rule(self, rule: Rule) -> int:
        rule_key = tuple(rule.allow), tuple(rule.deny)
        if rule_key not in self._index_by_rule:
            self._index_by_rule[rule_key] = self._add_audience(to_audience(rule))
        return self._index_by_rule[rule_key]

    def _add_audience(self, audience: Audience) -> int:
        if audience not in self._index_by_audience:
            self._index_by_audience[audience] = len(self.audiences)
            self._allowed.set_row(str(len(self.audiences)), sorted(audience.allow) or [NOBODY])
            self.audiences.append(audience)
        return self._index_by_audience[audience]


def get_training_access(photo: Photo) -> Access:
    """Return the rules of `photo` that count as evidence.

    Deleting a photo must not widen later suggestions. So a deleted restricted photo remains evidence,
    and a deleted public one, which the user may have regretted, does not.
    """
    access = photo.access or {}
    return {} if photo.gone and "view" in access and PUBLIC in access["view"].allow else access


def get_training_time(photo: Photo) -> float:
    """Return the timestamp that orders `photo` in the history, or -inf if it is undated.

    A photo that was dated in the future when observed sorts as the oldest.
    """
    if photo.future_dated:
        return -sys.float_info.max
    return photo.posted_at.timestamp() if photo.posted_at else -math.inf


def get_photo_matrices(account: Account) -> PhotoMatrices:
    """Return the cached matrices of `account`, with every change applied."""
    matrices = account.cache.get_or_create(PhotoMatrices, account)
    matrices.apply_changes()
    return matrices
