"""vkann's own Python package, on the cores."""

from functools import partial
from typing import Any

import vkann
from estimators import density, kmeans, mlp, search
from harness import Array, load, main, measure, quantizes
from jobs import SEARCHES, STEPS

NAME = "vkann from Python"


def on_cores(job: Any, estimator: Any) -> Any:
    return partial(job, NAME, partial(estimator, device="cpu"))


def train_map(name: str, features: int, side: int, mode: str, epochs: int, workload: str) -> None:
    rows, start = load(f"{name}-rows", features), load(f"{name}-start", features)
    som = vkann.SelfOrganizingMap(
        (side, side), mode=mode, epochs=epochs, order="file", radius=(side / 4, 1), init=start, scale="none", device="cpu"
    )

    def run() -> tuple[Array, float]:
        return som.fit(rows).weights_, som.quantization_error_

    measure(workload, NAME, run, quantizes(name, rows, 1e-4))


if __name__ == "__main__":
    main(
        {"som-online": partial(train_map, "online", 40, 40, "online", 1), "wide-som": partial(train_map, "wide-som", 300, 80, "batch", 10)}
        | {"file-density": on_cores(density, vkann.KernelDensity), "file-mlp-train": on_cores(mlp, vkann.MLPClassifier)}
        | dict.fromkeys(SEARCHES, on_cores(search, vkann.NearestNeighbors))
        | dict.fromkeys(STEPS, on_cores(kmeans, vkann.KMeans))
    )
