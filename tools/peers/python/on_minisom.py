"""MiniSom on the online map."""

from importlib.metadata import version

import numpy as np
from harness import Array, load, main, measure, quantizes
from minisom import MiniSom

SIDE = 40


def online_map(workload: str) -> None:
    rows, start = load("online-rows", 40), load("online-start", 40)

    def run() -> tuple[Array, float]:
        som = MiniSom(
            SIDE, SIDE, 40, sigma=10, learning_rate=0.5,
            decay_function="linear_decay_to_zero", sigma_decay_function="linear_decay_to_one",
        )  # fmt: skip
        som.get_weights()[:] = start.reshape(SIDE, SIDE, -1)
        som.train(rows, len(rows))
        return np.asarray(som.get_weights()).reshape(SIDE * SIDE, -1), som.quantization_error(rows)

    measure(workload, f"MiniSom {version('minisom')}", run, quantizes("online", rows, 0.05))


if __name__ == "__main__":
    main({"som-online": online_map})
