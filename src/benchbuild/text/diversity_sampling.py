"""Choosing texts that differ from each other, by clustering their embeddings."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Embeddings = NDArray[np.float32]  # a row of length 1 for each text
DIMENSIONS = 200


def learn_embeddings(texts: Sequence[str], seed: int) -> Embeddings:
    """Latent semantic analysis of the texts themselves, which needs no model."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    # Character n-grams work for any script, and the forms of one word share most of them.
    vectorizer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(4, 4), sublinear_tf=True, dtype=np.float32
    )
    weights = vectorizer.fit_transform(texts)
    with threadpool_limits(1):  # on such thin matrices, threads mostly wait for each other
        rows, sizes, _ = randomized_svd(weights, min(DIMENSIONS, *weights.shape), random_state=seed)
    return np.asarray(normalize(rows * sizes), np.float32)


def clusters(embeddings: Embeddings, count: int, seed: int) -> list[list[int]]:
    """The rows of each cluster: the largest cluster first, and its most typical row first."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    equal_rows = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with equal_rows, threadpool_limits(1):
        found = KMeans(count, n_init=3, random_state=seed).fit(embeddings)
    distances = np.linalg.norm(embeddings - found.cluster_centers_[found.labels_], axis=1)
    members: list[list[int]] = [[] for _ in range(count)]
    for row in np.argsort(distances.round(4), kind="stable").tolist():
        members[found.labels_[row]].append(row)
    return sorted(filter(None, members), key=lambda rows: (-len(rows), rows))
