"""FAISS's exact search and k-means."""

import faiss
import numpy as np
from harness import Array, finds_neighbors, load, main, measure, near


def search(workload: str) -> None:
    features = int(workload.rpartition("-")[2])
    rows, queries = load(f"{workload}-rows", features), load(f"{workload}-queries", features)

    def run() -> tuple[Array, Array]:
        index = faiss.IndexFlatL2(features)
        index.add(rows)
        squares, found = index.search(queries, 10)
        return np.sqrt(squares), found

    measure(workload, "FAISS", run, finds_neighbors(workload))


def kmeans(workload: str) -> None:
    rows, want = load("kmeans-rows", 32), load("kmeans-inertia")[0]

    def run() -> Array:
        model = faiss.Kmeans(32, 256, niter=20, max_points_per_centroid=len(rows))  # by default it takes a sample
        model.train(rows, init_centroids=rows[:256])
        return np.asarray(model.assign(rows)[0].sum(dtype=np.float64))

    measure(workload, "FAISS", run, near(want, 2e-5 * want))


if __name__ == "__main__":
    main({"knn-64": search, "knn-784": search, "kmeans": kmeans})
