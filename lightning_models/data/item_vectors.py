"""Items' text, categories and numbers as vectors. Nothing is downloaded, and nothing is random."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
TEXT_WIDTH = 128
CATEGORY_WIDTH = 32
MAX_CHARACTERS = 1000
TERMS = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]{2,}"
"""Words; and single characters of Chinese and Japanese, which have no spaces."""


def text_vectors(texts: Sequence[str]) -> Floats:
    """Latent semantic analysis: the leading singular vectors of the terms' TF-IDF."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # Slow to import.

    counter = TfidfVectorizer(token_pattern=TERMS, sublinear_tf=True, dtype=np.float32)
    if not any(map(counter.build_analyzer(), texts)):
        return np.zeros((len(texts), TEXT_WIDTH), np.float32)
    return _reduced(counter.fit_transform(text[:MAX_CHARACTERS] for text in texts), TEXT_WIDTH)


def category_vectors(categories: Sequence[tuple[str, ...]]) -> Floats:
    """The same, with an item's categories for its terms."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    counter = TfidfVectorizer(analyzer=list, dtype=np.float32)
    return _reduced(counter.fit_transform(categories), CATEGORY_WIDTH)


def number_vectors(numbers: np.ndarray) -> Floats:
    """[items, 1] By rank, so that neither the unit nor a long tail matters."""
    known, ranks = ~np.isnan(numbers), np.zeros((len(numbers), 1), np.float32)
    ordered = np.sort(numbers[known])
    ranks[known, 0] = sum(np.searchsorted(ordered, numbers[known], s) for s in ("left", "right"))
    return centred(ranks)


def centred(vectors: Floats) -> Floats:
    """With a mean of zero and a mean squared length of one. Rows of zeros count as missing."""
    known = vectors.any(1, keepdims=True)
    count = max(1, int(known.sum()))
    moved = (vectors - vectors.sum(0, np.float64).astype(np.float32) / count) * known
    length = np.float32(max(np.square(moved).sum(dtype=np.float64) / count, 1e-12) ** 0.5)
    return np.asarray(moved / length, np.float32)


def _reduced(counts: Any, width: int) -> Floats:
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    basis = randomized_svd(counts, min(width, *counts.shape), n_iter=4, random_state=0)[2]
    return np.pad(normalize(counts @ basis.T), ((0, 0), (0, width - len(basis))))
