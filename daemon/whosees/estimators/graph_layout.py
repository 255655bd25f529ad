"""Two-dimensional layouts of the friend graph.

The force-directed layout is Fruchterman and Reingold's, with the linear attraction of ForceAtlas2
(Jacomy et al.), which separates communities.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Points = NDArray[np.float32]

# Force iterations, and neighbor-averaging passes before them. Chosen by judgement, as is the gravity.
_ITERATION_COUNT, _SMOOTHING_COUNT = 60, 12
# Strength of the linear attraction to the origin.
_GRAVITY = 0.6


def compute_layout(links: csr_array) -> Points:
    """Return (n, 2) points in the unit circle for the symmetric `links` (n, n), which has no empty row."""
    node_count = links.shape[0]
    if not node_count:
        return np.zeros((0, 2), np.float32)
    degrees = links.sum(axis=1)[:, None].astype(np.float32)
    noise = np.random.default_rng(0).standard_normal((node_count, 2), np.float32)
    points = noise
    # Averaging over neighbors initializes every community as a cluster; the forces alone would not.
    for _ in range(_SMOOTHING_COUNT):
        points = (points + links @ points / degrees) / 2
    points = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-6) + noise / 20
    for step in range(_ITERATION_COUNT):
        squared_norms = (points**2).sum(axis=1, keepdims=True)
        repulsion = points @ (-2 * points.T)
        repulsion += squared_norms
        repulsion += squared_norms.T + 1e-3
        np.reciprocal(repulsion, out=repulsion)
        force = (points * repulsion.sum(axis=1, keepdims=True) - repulsion @ points) / node_count
        force += (links @ points - degrees * points) / np.sqrt(degrees) / 2 - _GRAVITY * points
        magnitude = np.linalg.norm(force, axis=1, keepdims=True) + 1e-9
        points = points + force * np.minimum(0.3, 0.2 * (1 - step / _ITERATION_COUNT) / magnitude)
    points = points - (points.max(axis=0) + points.min(axis=0)) / 2
    return np.asarray(points / max(np.linalg.norm(points, axis=1).max(), 1e-6), np.float32)


def compute_ring_layout(node_count: int, inner_radius: float) -> Points:
    """Return (`node_count`, 2) points spread evenly between `inner_radius` and 1, sorted by angle."""
    indices = np.arange(node_count)
    radii = np.sqrt(inner_radius**2 + (1 - inner_radius**2) * (indices + 0.5) / max(node_count, 1))
    angles = indices * np.pi * (3 - np.sqrt(5)) % (2 * np.pi)
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]
    return np.asarray(points[np.argsort(angles)], np.float32)
