"""oneDAL's exact search and k-means, through scikit-learn-intelex."""

from importlib.metadata import version

from harness import main, measure
from jobs import SEARCHES, STEPS, clustering_of, search_of
from sklearnex.cluster import KMeans
from sklearnex.neighbors import NearestNeighbors

NAME = f"oneDAL {version('scikit-learn-intelex')}"


def search(workload: str) -> None:
    job = search_of(workload)
    measure(workload, NAME, lambda: NearestNeighbors(n_neighbors=job.k, algorithm="brute").fit(job.rows).kneighbors(job.queries), job.check)


def kmeans(workload: str) -> None:
    job = clustering_of(workload)
    measure(workload, NAME, lambda: job.fit(KMeans), job.check)


if __name__ == "__main__":
    main(dict.fromkeys(SEARCHES, search) | dict.fromkeys(STEPS, kmeans))
