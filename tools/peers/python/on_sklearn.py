"""scikit-learn."""

import numpy as np
import sklearn
from harness import Array, load, main, measure, near, of_job
from jobs import STEPS, clustering_of
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.neighbors import KernelDensity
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


def density(workload: str) -> None:
    rows, queries = (np.load(of_job(workload, name)) for name in ("rows.npy", "queries.npy"))
    want = np.genfromtxt(of_job(workload, "last-densities.csv"), delimiter=",", names=True)["log_density"]
    kept = want > -10  # its tree loses the smallest densities to rounding

    def run() -> Array:
        return np.asarray(KernelDensity(bandwidth=0.002, rtol=1e-6).fit(rows).score_samples(queries))

    measure(workload, NAME, run, lambda got: near(want[kept], 1e-3)(got[kept]))


def kmeans(workload: str) -> None:
    job = clustering_of(workload)
    measure(workload, NAME, lambda: job.fit(KMeans), job.check)


if __name__ == "__main__":
    main({"parzen": parzen, "file-density": density} | dict.fromkeys(STEPS, kmeans))
