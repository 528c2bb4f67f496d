"""The searches and clusterings that several peers take: their inputs, and the checks of their results against vkann's."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from harness import Array, finds_neighbors, load, near, of_job

SEARCHES = ["knn-64", "knn-784", "file-graph", "file-knn-784"]
STEPS = {"kmeans": 20, "file-kmeans-8": 20, "file-kmeans-32": 20, "file-kmeans-384": 10}


@dataclass
class Search:
    rows: Array
    queries: Array
    k: int
    check: Callable[[tuple[Array, Array]], bool]  # takes the distances and the rows


def search_of(workload: str) -> Search:
    if not workload.startswith("file-"):
        features = int(workload.rpartition("-")[2])
        return Search(load(f"{workload}-rows", features), load(f"{workload}-queries", features), 10, finds_neighbors(workload))
    first = np.loadtxt(of_job(workload, "last-neighbors.csv"), delimiter=",", skiprows=1, max_rows=30_000)
    k = int(first[:, 1].max()) + 1
    rows, distances = first[:, 2].reshape(-1, k), first[:, 3].reshape(-1, k)

    def check(got: tuple[Array, Array]) -> bool:
        """A product's rounding swaps rows that are nearly as far, and puts a row up to 0.01 from itself."""
        return near(distances, 1e-2)(got[0][: len(rows)]) and bool((got[1][: len(rows)] == rows).mean() > 0.99)

    return Search(np.load(of_job(workload, "rows.npy")), np.load(of_job(workload, "queries.npy")), k, check)


@dataclass
class Clustering:
    rows: Array
    start: Array
    steps: int
    inertia: float  # vkann's

    def check(self, centres: Array) -> bool:
        return abs(inertia(self.rows, centres) / self.inertia - 1) < 1e-4


def inertia(rows: Array, centres: Array) -> float:
    squares = (centres * centres).sum(1)
    blocks = np.array_split(rows, len(rows) // 10_000)
    return sum(float(((squares - 2 * x @ centres.T).min(1) + (x * x).sum(1)).sum(dtype=np.float64)) for x in blocks)


def clustering_of(workload: str) -> Clustering:
    if workload == "kmeans":
        rows = load("kmeans-rows", 32)
        return Clustering(rows, rows[:256], STEPS[workload], float(load("kmeans-inertia")[0]))
    rows, start, centres = (np.load(of_job(workload, f"{name}.npy")) for name in ("rows", "start", "centres"))
    return Clustering(rows, start, STEPS[workload], inertia(rows, centres))
