"""SciPy's k-d tree, on all cores."""

import scipy
from harness import main, measure
from jobs import search_of
from scipy.spatial import cKDTree


def search(workload: str) -> None:
    job = search_of(workload)
    measure(workload, f"SciPy {scipy.__version__}", lambda: cKDTree(job.rows).query(job.queries, job.k, workers=-1), job.check)


if __name__ == "__main__":
    main({"file-knn-3": search})
