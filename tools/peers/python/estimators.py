"""The workloads of any library that has scikit-learn's interface. Each function takes the library's name, one of its classes and a workload."""

import warnings
from typing import Any

import numpy as np
from harness import Array, measure, near, of_job
from jobs import clustering_of, search_of


def search(name: str, nearest_neighbors: Any, workload: str) -> None:
    job = search_of(workload)
    measure(
        workload, name, lambda: nearest_neighbors(n_neighbors=job.k, algorithm="brute").fit(job.rows).kneighbors(job.queries), job.check
    )


def kmeans(name: str, k_means: Any, workload: str) -> None:
    job = clustering_of(workload)

    def run() -> Array:
        return np.asarray(k_means(len(job.start), init=job.start, n_init=1, max_iter=job.steps, tol=0).fit(job.rows).cluster_centers_)

    measure(workload, name, run, job.check)


def density(name: str, kernel_density: Any, workload: str) -> None:
    rows, queries = (np.load(of_job(workload, file)) for file in ("rows.npy", "queries.npy"))
    want = np.genfromtxt(of_job(workload, "last-densities.csv"), delimiter=",", names=True)["log_density"]
    kept = want > -10  # scikit-learn's tree loses the smallest densities to rounding

    def run() -> Array:
        return np.asarray(kernel_density(bandwidth=0.002, rtol=1e-6).fit(rows).score_samples(queries))

    measure(workload, name, run, lambda got: near(want[kept], 1e-3)(got[kept]))


def mlp(name: str, mlp_classifier: Any, workload: str) -> None:
    rows, classes = np.load(of_job(workload, "rows.npy")), np.load(of_job(workload, "labels.npy")).ravel().astype(int)
    with warnings.catch_warnings(action="ignore"):  # that 5 epochs did not converge
        net = mlp_classifier((256,), max_iter=5)
        measure(workload, name, lambda: net.fit(rows, classes), lambda net: bool(net.score(rows[:1000], classes[:1000]) == 1))
