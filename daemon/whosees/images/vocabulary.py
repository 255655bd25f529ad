"""The image concepts of concepts.toml, and their text embeddings."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from whosees.i18n import DisplayText

# Content that is pointed out to the user.
type Flag = Literal["children", "nudity", "document", "card", "screen", "license_plate"]
FLAGS: tuple[Flag, ...] = get_args(Flag.__value__)

_CONCEPTS_FILE = Path(__file__).with_name("concepts.toml")
TEXT_EMBEDDINGS_FILE = Path(__file__).with_name("concept_embeddings.npz")


@dataclass(frozen=True)
class Concept:
    """Something that a photo can show. The header of concepts.toml describes the fields."""

    name: DisplayText
    sensitivity: int
    terms: tuple[str, ...]
    prompts: tuple[str, ...]
    category: str

    @property
    def flag(self) -> Flag | None:
        """The flag that a detection of this concept raises, if any."""
        return self.category if self.category in FLAGS else None

    @property
    def embedding_key(self) -> str:
        """Identifies the concept's row in `TEXT_EMBEDDINGS_FILE`."""
        return "|".join(self.prompts)


@cache
def load_concepts() -> tuple[Concept, ...]:
    """Return every concept, in the order of the concept axis of all arrays."""
    tables = tomllib.loads(_CONCEPTS_FILE.read_text(encoding="utf-8"))
    return tuple(
        Concept(_create_name(name), sensitivity, tuple(terms.split()), tuple(prompts), category)
        for category, table in tables.items()
        for name, (sensitivity, terms, *prompts) in table.items()
    )


def _create_name(english: str) -> DisplayText:
    """Return a concept's name, such as "a bank card", with a code such as concept_a_bank_card."""
    return DisplayText(english, "concept_" + re.sub(r"[^a-z0-9]+", "_", english.lower()), {})


@cache
def load_text_embeddings() -> NDArray[np.float32]:
    """Return the unit-length text embeddings of the concepts, of shape (concepts, 768)."""
    with np.load(TEXT_EMBEDDINGS_FILE) as saved:
        if saved["keys"].tolist() != [concept.embedding_key for concept in load_concepts()]:
            raise ValueError(f"{TEXT_EMBEDDINGS_FILE.name} is stale: run tests.training.embed_image_prompts.")
        return np.asarray(saved["embeddings"], np.float32)
