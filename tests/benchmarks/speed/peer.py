"""scikit-learn's logistic regression, refitted on the same history. Building its matrices is not counted."""

import warnings

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from tests.benchmarks.speed.accounts import HELD_OUT_COUNT


def _prepare_refit(rows, labels):
    matrix = CountVectorizer(analyzer=list, binary=True, dtype=float).fit_transform(rows)
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))

    def refit_model():
        with warnings.catch_warnings(action="ignore"):
            model.fit(matrix, labels).predict_proba(matrix[:1])

    return refit_model


def prepare_friend_refit(synthetic):
    """Return a function that fits the grouped friends of `synthetic`, and predicts one."""
    group_by_friend = {member: group.id for group in synthetic.groups for member in group.members}
    friends = [friend for friend in synthetic.friends if friend.id in group_by_friend]
    rows = [
        [*f.mutuals, *(f"{k}={v}" for k, values in f.attributes.items() for v in values)] for f in friends
    ]
    return _prepare_refit(rows, [group_by_friend[friend.id] for friend in friends])


def prepare_photo_refit(synthetic):
    """Return a function that fits the photos of `synthetic`, and predicts one."""
    photos = synthetic.photos[:-HELD_OUT_COUNT]
    # Photos for one person count as one class, or the peer would have thousands.
    audiences = [photo.access["view"].allow[0].partition("hash")[0] for photo in photos]
    return _prepare_refit([[*photo.tags, *(photo.text or "").split()] for photo in photos], audiences)
