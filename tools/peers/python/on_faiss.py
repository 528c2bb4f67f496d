"""FAISS's exact search and k-means."""

import faiss
import numpy as np
from harness import Array, main, measure
from jobs import SEARCHES, STEPS, clustering_of, search_of

NAME = f"FAISS {faiss.__version__}"


def search(workload: str) -> None:
    job = search_of(workload)

    def run() -> tuple[Array, Array]:
        index = faiss.IndexFlatL2(job.rows.shape[1])
        index.add(job.rows)
        squares, found = index.search(job.queries, job.k)
        return np.sqrt(squares), found

    measure(workload, NAME, run, job.check)


def kmeans(workload: str) -> None:
    job = clustering_of(workload)

    def run() -> Array:
        clusters, features = job.start.shape
        model = faiss.Kmeans(features, clusters, niter=job.steps, max_points_per_centroid=len(job.rows))  # by default it takes a sample
        model.train(job.rows, init_centroids=job.start)
        model.assign(job.rows)
        return np.asarray(model.centroids)

    measure(workload, NAME, run, job.check)


if __name__ == "__main__":
    main(dict.fromkeys(SEARCHES, search) | dict.fromkeys(STEPS, kmeans))
