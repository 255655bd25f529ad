"""Loads the scorer's weights. tests/training/train_group_scorer.py writes the file that ships."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from whosees.estimators.groups.friend_graph import Floats
from whosees.estimators.groups.scorer import Scorer

SHIPPED_WEIGHTS_PATH = Path(__file__).with_name("scorer.json")


@cache
def read_scorer(path: Path = SHIPPED_WEIGHTS_PATH) -> Scorer:
    """Return the scorer in the JSON file at `path`, whose keys are the fields of `Scorer`."""
    fields = json.loads(path.read_bytes())
    layers = [(_to_array(weights), _to_array(biases)) for weights, biases in fields["layers"]]
    return Scorer(fields["feature_names"], _to_array(fields["minima"]), _to_array(fields["maxima"]), layers)


def _to_array(values: object) -> Floats:
    return np.array(values, dtype=np.float32)
