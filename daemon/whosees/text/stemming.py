"""English stems, by nltk's Porter stemmer."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

from whosees.system.word_caches import cache_words


@cache_words(50_000)
def stem_word(word: str) -> str:
    """Return the Porter stem of `word`."""
    return str(_load_stemmer().stem(word))


@cache
def _load_stemmer() -> Any:
    """Skips the `__init__` of nltk's packages: they import scipy.stats, which costs a second and 100 MB."""
    loaded_modules = set(sys.modules)
    try:
        for package in ("nltk", "nltk.stem"):
            if package not in sys.modules and (spec := find_spec(package)):
                sys.modules[package] = module_from_spec(spec)
        return import_module("nltk.stem.porter").PorterStemmer()
    finally:
        # A later `import nltk` must get the whole of it.
        for name in set(sys.modules) - loaded_modules:
            if name.partition(".")[0] == "nltk":
                del sys.modules[name]
