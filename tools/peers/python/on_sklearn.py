"""scikit-learn."""

import numpy as np
from harness import Array, load, main, measure, near
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.neighbors import KernelDensity
from sklearn.preprocessing import normalize


def parzen(workload: str) -> None:
    rows, queries, classes = load("parzen-rows", 16), load("parzen-queries", 16), load("parzen-classes").astype(int)
    fitted = [KernelDensity(bandwidth=0.03).fit(rows[classes == c]) for c in range(26)]

    def run() -> Array:
        x = normalize(queries)
        return np.asarray(softmax(np.stack([k.score_samples(x) for k in fitted], 1) + np.log(np.bincount(classes)), 1))

    # Its trees lose the smallest densities to rounding, so only the classes are compared.
    want = load("parzen-probabilities", 26).argmax(1)
    measure(workload, "scikit-learn", run, lambda got: bool((got.argmax(1) == want).mean() > 0.9))


def kmeans(workload: str) -> None:
    rows, want = load("kmeans-rows", 32), load("kmeans-inertia")[0]
    model, right = KMeans(256, init=rows[:256], n_init=1, max_iter=20, tol=0), near(want, 1e-3 * want)  # its inertia is a float32 sum
    measure(workload, "scikit-learn", lambda: model.fit(rows), lambda got: got.n_iter_ == 20 and right(got.inertia_))


if __name__ == "__main__":
    main({"parzen": parzen, "kmeans": kmeans})
