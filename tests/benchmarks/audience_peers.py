"""Baselines for `auto`. Each predicts which photos are private from a history of (tags, private)."""

import numpy as np
from scipy.sparse import csr_array

from whosees.system.home import Home
from whosees.text.embeddings import normalize_rows
from whosees.text.language_model import load_language_model
from whosees.text.terms import create_term


def predict_last_audience(history, photos):
    return [history[-1][1]] * len(photos)


def _predict_logistic(features, history, test_features):
    from sklearn.linear_model import LogisticRegression

    private = [private for _, private in history]
    if len(set(private)) == 1:
        return private[:1] * test_features.shape[0]
    return (
        LogisticRegression(class_weight="balanced", max_iter=500)
        .fit(features, private)
        .predict(test_features)
        .tolist()
    )


def predict_tfidf_logistic(history, photos):
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer=list)
    return _predict_logistic(
        vectorizer.fit_transform([tags for tags, _ in history]), history, vectorizer.transform(photos)
    )


def predict_embedding_logistic(history, photos):
    embedder = load_language_model(Home.from_environment().models)

    def embed_tags(tag_lists):
        return normalize_rows(
            np.array(
                [
                    embedder.embed_phrases([create_term(tag).words for tag in tags]).sum(axis=0)
                    for tags in tag_lists
                ]
            )
        )

    return _predict_logistic(embed_tags([tags for tags, _ in history]), history, embed_tags(photos))


PEERS = {
    "last audience": predict_last_audience,
    "TF-IDF, logistic": predict_tfidf_logistic,
    "vectors, logistic": predict_embedding_logistic,
}


def rank_recipients(history, words, weight):
    """Each earlier message votes for its recipients with `weight(squared cosine, age)`."""
    votes, counts = {}, {}
    for age, (other_words, recipients) in enumerate(reversed(history), 1):
        vote = weight(len(set(words) & set(other_words)) ** 2 / max(len(words) * len(other_words), 1), age)
        for person in recipients:
            votes[person], counts[person] = votes.get(person, 0) + vote, counts.get(person, 0) + 1
    return sorted(votes, key=lambda person: (-votes[person], -counts[person], int(person)))


VOTE_WEIGHTS = {
    "last audience": lambda cosine, age: age == 1,
    "commonest": lambda cosine, age: 1,
    "neighbours by recency": lambda cosine, age: (0.01 + cosine) / age,
}


def fit_person_knn(training_grants):
    """Return a function that ranks a person's missing items by votes of similar people (cosine^8)."""
    people, items = np.array(training_grants, dtype=int).T
    grant_matrix = csr_array((np.ones(len(training_grants)), (people, items)))
    sizes = grant_matrix.sum(axis=1).clip(1)

    def rank_items(person):
        person_row = grant_matrix[[int(person)]].toarray()[0]
        scores = (grant_matrix @ person_row / np.sqrt(sizes * person_row.sum())) ** 8 @ grant_matrix
        return [str(item) for item in np.argsort(np.where(person_row, 1, -scores), kind="stable")]

    return rank_items
