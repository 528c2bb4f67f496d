"""What the Python peers share. Each takes the folder of arrays, checks its own
results, and prints a line of workload, name and milliseconds for each."""

import statistics
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def load(name: str, *shape: int) -> Array:
    return np.fromfile(Path(sys.argv[1]) / f"{name}.f32", np.float32).reshape(-1, *shape)


def layers(values: Array, *sizes: int) -> list[Array]:
    """Each layer's weights, and then its biases."""
    parts: list[Array] = []
    for inputs, outputs in pairwise(sizes):
        layer = values[: (inputs + 1) * outputs].reshape(-1, outputs)
        parts += [layer[:-1].copy(), layer[-1].copy()]
        values = values[layer.size :]
    return parts


def measure(workload: str, name: str, run: Callable[[], Any], check: Callable[[Any], bool]) -> None:
    """Reports the median of the runs after the first, or a slow first alone."""
    seconds: list[float] = []
    while len(seconds) < 52 and sum(seconds) < 2:
        start = time.perf_counter()
        result = run()
        seconds.append(time.perf_counter() - start)
        if len(seconds) == 1 and not check(result):
            sys.exit(f"{name} is wrong on {workload}")
    print(workload, name, 1000 * statistics.median(seconds[1:] or seconds), sep="\t", flush=True)


def near(want: Array, tolerance: float) -> Callable[[Array], bool]:
    return lambda got: bool(np.abs(got - want).max() <= tolerance)


def quantizes(name: str, rows: Array) -> Callable[[Array], bool]:
    """Whether a map's mean error on the rows is within a twentieth of vkann's."""

    def check(weights: Array) -> bool:
        w, x = weights.astype(np.float64), rows.astype(np.float64)
        squares = ((w * w).sum(1) - 2 * x @ w.T).min(1) + (x * x).sum(1)
        return bool(abs(np.sqrt(squares.clip(0)).mean() / load(f"{name}-error")[0] - 1) < 0.05)

    return check
