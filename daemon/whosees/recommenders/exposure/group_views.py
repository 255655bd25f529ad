"""Counts the photos that a new member of a group could open."""

from collections import defaultdict

import numpy as np

from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.exposure.labeled_photos import LabeledPhotos
from whosees.recommenders.exposure.viewer import Viewer, build_viewer, get_new_friend_subjects
from whosees_schema.exposure import GroupView, GroupViewsResponse
from whosees_schema.observation import Friend


def has_group_views(context: SuggestionContext) -> bool:
    """Return whether, on the site of `context`, joining a group gives access to its older photos."""
    return context.site.later_members_see and "group" in context.site.allow


def count_group_views(photos: LabeledPhotos, friend: Friend | None) -> GroupViewsResponse:
    """Return, per group, how many photos and sensitive photos `friend` could open as a member.

    None stands for a new friend.
    """
    membership = photos.context.membership
    base_subjects = get_new_friend_subjects(membership) | build_viewer(membership, friend, set()).subjects
    # (2, audiences): all photos, then sensitive photos.
    photo_counts = np.array(
        [
            np.bincount(indices, minlength=len(photos.audiences))
            for indices in (photos.audience_indices, photos.audience_indices[photos.sensitive])
        ]
    )
    # Most audiences allow one group or person, so an inverted index avoids testing them for every group.
    indices_by_subject = defaultdict(list)
    for index, audience in enumerate(photos.audiences):
        for subject in audience.allow:
            indices_by_subject[subject].append(index)
    views = {}
    for group_subject, group in membership.groups.items():
        viewer = Viewer({group_subject, *base_subjects}, set())
        candidates = {index for subject in viewer.subjects for index in indices_by_subject[subject]}
        visible_indices = [index for index in candidates if viewer.can_open(photos.audiences[index])]
        views[group.id] = GroupView(*photo_counts[:, visible_indices].sum(axis=1).tolist())
    return GroupViewsResponse(True, views, photos.describe_coverage())
