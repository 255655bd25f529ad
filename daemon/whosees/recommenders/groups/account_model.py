"""Fits one account's group models incrementally to its records."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from whosees.estimators.groups.friend_graph import Floats, FriendBatch, FriendGraph
from whosees.estimators.groups.meta_features import MetaFeatureExtractor
from whosees.estimators.groups.missing_inputs import ALL_INPUTS, InputCoverage, InputSet
from whosees.estimators.groups.model import GroupModel
from whosees.estimators.groups.prediction import (
    GroupPrediction,
    predict_probabilities,
    predict_without_evidence,
    select_groups,
)
from whosees.features.friends import get_friend_matrices
from whosees.recommenders.groups.weights import read_scorer
from whosees.store.account import Account


@dataclass
class _FittedModel:
    """`model` was fitted when the account's graph was `graph`. `changed_rows` have changed since."""

    model: GroupModel
    graph: FriendGraph
    changed_rows: set[int] = field(default_factory=set)

    @cached_property
    def extractor(self) -> MetaFeatureExtractor:
        """Created on first use, since a friend's prediction may need only the other models."""
        return MetaFeatureExtractor(self.model)


class AccountGroupModel:
    """The base estimators of `account` for each `InputSet` in use, and the `scorer` that combines them."""

    def __init__(self, account: Account) -> None:
        self.account = account
        self.scorer = read_scorer()
        self._coverage: InputCoverage | None = None
        self._models: dict[InputSet, _FittedModel] = {}
        self._gone_rows: frozenset[int] = frozenset()
        self._listed_fields: frozenset[str] = frozenset()

    def partial_fit(self) -> None:
        """Fit the model on all inputs to the current records. The others are fitted when they are needed."""
        if coverage := self._update_coverage():
            self._fit_model(coverage, ALL_INPUTS)

    def predict_groups(self, batch: FriendBatch) -> GroupPrediction:
        """Return the prediction for the friends in `batch`. Nothing is fitted until a group has a member."""
        if not (coverage := self._update_coverage()):
            return predict_without_evidence(get_friend_matrices(self.account).graph, batch)

        def predict(inputs: InputSet, part: FriendBatch) -> Floats:
            return predict_probabilities(self._fit_model(coverage, inputs).extractor, self.scorer, part)

        return select_groups(coverage.graph, batch, coverage.predict_proba(batch, predict))

    def _update_coverage(self) -> InputCoverage | None:
        """Note the changed records in every model. Return None if no group has a member."""
        matrices = get_friend_matrices(self.account)
        graph = matrices.graph
        if not graph.grouped.any():
            return None
        if self._coverage and self._coverage.graph is graph:
            return self._coverage
        # A removed friend remains in the cached vectors of their neighbors, so a removal needs a full refit.
        if self._gone_rows != matrices.gone_rows:
            self._models.clear()
        listed_fields = matrices.find_listed_fields()
        if listed_fields != self._listed_fields:
            self._models = {inputs: model for inputs, model in self._models.items() if inputs.has_profiles}
        self._gone_rows, self._listed_fields = matrices.gone_rows, listed_fields
        changed_rows = matrices.pop_changed_rows().tolist()
        for model in self._models.values():
            model.changed_rows.update(changed_rows)
        self._coverage = InputCoverage(graph, ~matrices.mask_features(listed_fields))
        return self._coverage

    def _fit_model(self, coverage: InputCoverage, inputs: InputSet) -> _FittedModel:
        # If fitting raises, the next call starts from a new model.
        fitted = self._models.pop(inputs, None)
        if not fitted or fitted.graph is not coverage.graph:
            model = fitted.model if fitted else GroupModel()
            changed_rows = sorted(fitted.changed_rows) if fitted else range(len(coverage.graph.present))
            model.partial_fit(coverage.mask_graph(inputs), np.array(changed_rows, dtype=int))
            fitted = _FittedModel(model, coverage.graph)
        self._models[inputs] = fitted
        return fitted
