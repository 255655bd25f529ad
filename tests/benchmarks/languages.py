"""Measures suggestions from words on PicAlert's train rows, through the service, with default settings.

    OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.languages [PART ...]

Needs ../shared/data and the word model. Each row is scored with pooling coefficients that were fitted
without its fold, and with a history from the other folds. Cells are balanced accuracy / over-share.
"""

import json
import sys
from functools import partial

from tests.benchmarks import audience_data as data
from tests.benchmarks.audience_data import predict_with_service, print_row
from tests.training.picalert_words import FOLD_COUNT, FOLDS_PATH
from whosees.text.word_prior import load_weights

# Scored rows per fold, and histories per fold by history size. Each history scores its own share of the rows.
ROW_COUNT_PER_FOLD = 480
HISTORY_COUNT_BY_SIZE = {0: 1, 20: 8, 200: 4, 5_000: 1}


def cross_validate(predict, photos, history_size, transform=lambda tags: tags):
    """Return the scores of `predict` on a sample of each fold of `photos`.

    `transform` maps a scored photo's tags. A photo for which it returns none is skipped.
    """
    labels, predictions = [], []
    history_count = HISTORY_COUNT_BY_SIZE[history_size]
    for fold, coefficients in enumerate(json.loads(FOLDS_PATH.read_text())):
        load_weights().pooling_coefficients[:] = coefficients
        train = [photo for index, photo in enumerate(photos) if index % FOLD_COUNT != fold]
        test = [(transform(tags), private) for tags, private in photos[fold::FOLD_COUNT] if transform(tags)]
        test = [test[index] for index in data.sample_indices(fold, len(test), ROW_COUNT_PER_FOLD)]
        for part in range(history_count):
            indices = data.sample_indices(100 * fold + part, len(train), history_size)
            rows = test[part::history_count]
            predictions += predict([train[index] for index in indices], [tags for tags, _ in rows])
            labels += [private for _, private in rows]
    return data.format_scores(labels, predictions)


def benchmark_history(predict, photos):
    for size in HISTORY_COUNT_BY_SIZE:
        print_row(f"PicAlert train rows, history of {size:,}", [cross_validate(predict, photos, size)])


def benchmark_translations(predict, photos):
    for path in sorted((data.DATA_DIRECTORY / "translations").glob("*.tsv")):
        translations = {row[0]: row[1] for row in data.read_table(f"translations/{path.name}")}

        def translate_tags(tags, translations=translations):
            return [translations[tag] for tag in tags if tag in translations]

        print_row(f"{path.stem}, no history", [cross_validate(predict, photos, 0, translate_tags)])


if __name__ == "__main__":
    for benchmark in benchmark_history, benchmark_translations:
        if benchmark.__name__.removeprefix("benchmark_") in sys.argv[1:] or not sys.argv[1:]:
            with data.open_scratch_service() as service:
                benchmark(partial(predict_with_service, service), data.read_picalert("train"))
