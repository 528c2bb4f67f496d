"""FAISS's exact search."""

import faiss
import numpy as np
from harness import Array, finds_neighbors, load, main, measure


def search(workload: str) -> None:
    features = int(workload.rpartition("-")[2])
    rows, queries = load(f"{workload}-rows", features), load(f"{workload}-queries", features)

    def run() -> tuple[Array, Array]:
        index = faiss.IndexFlatL2(features)
        index.add(rows)
        squares, found = index.search(queries, 10)
        return np.sqrt(squares), found

    measure(workload, "FAISS", run, finds_neighbors(workload))


if __name__ == "__main__":
    main({"knn-64": search, "knn-784": search})
