"""scikit-learn."""

from functools import partial

import numpy as np
import sklearn
from estimators import density, kmeans, mlp, search
from harness import Array, load, main, measure
from jobs import SEARCHES, STEPS
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.neighbors import KernelDensity, NearestNeighbors
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize

NAME = f"scikit-learn {sklearn.__version__}"


def parzen(workload: str) -> None:
    rows, queries, classes = load("parzen-rows", 16), load("parzen-queries", 16), load("parzen-classes").astype(int)
    fitted = [KernelDensity(bandwidth=0.03).fit(rows[classes == c]) for c in range(26)]

    def run() -> Array:
        x = normalize(queries)
        return np.asarray(softmax(np.stack([k.score_samples(x) for k in fitted], 1) + np.log(np.bincount(classes)), 1))

    # Its trees lose the smallest densities to rounding, so only the classes are compared.
    want = load("parzen-probabilities", 26).argmax(1)
    measure(workload, NAME, run, lambda got: bool((got.argmax(1) == want).mean() > 0.9))


if __name__ == "__main__":
    main(
        {
            "parzen": parzen,
            "file-density": partial(density, NAME, KernelDensity),
            "file-mlp-train": partial(mlp, NAME, MLPClassifier),
            **dict.fromkeys(SEARCHES, partial(search, NAME, NearestNeighbors)),
            **dict.fromkeys(STEPS, partial(kmeans, NAME, KMeans)),
        }
    )
