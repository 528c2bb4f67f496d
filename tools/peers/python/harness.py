"""What the Python peers share. Each takes the folder of arrays and the workloads, or none for all. It checks each run's
result, and prints a line of workload, name and milliseconds for each."""

import statistics
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def load(name: str, *shape: int) -> Array:
    return np.fromfile(Path(sys.argv[1]) / f"{name}.f32", np.float32).reshape(-1, *shape)


def of_job(workload: str, name: str) -> Path:
    """A file of one of the jobs that vkann does from file to file. Its last output is last-NAME."""
    return Path(sys.argv[1]) / workload / name


def layers(values: Array, *sizes: int) -> list[Array]:
    """Each layer's weights, and then its biases."""
    parts: list[Array] = []
    for inputs, outputs in pairwise(sizes):
        layer = values[: (inputs + 1) * outputs].reshape(-1, outputs)
        parts += [layer[:-1].copy(), layer[-1].copy()]
        values = values[layer.size :]
    return parts


def main(peers: Mapping[str, Callable[[str], None]]) -> None:
    """Calls each workload's function with its name. One that fails does not hold up the others."""
    failed = []
    for workload in sys.argv[2:] or peers:
        try:
            with np.errstate(over="ignore"):
                peers[workload](workload)
        except (RuntimeError, OSError):
            traceback.print_exc()
            failed.append(workload)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


def measure(workload: str, name: str, run: Callable[[], Any], check: Callable[[Any], bool]) -> None:
    """Reports the median of the runs after the first, which fills the caches."""
    seconds: list[float] = []
    while len(seconds) < 2 or (len(seconds) < 52 and sum(seconds[1:]) < 2):
        start = time.perf_counter()
        result = run()
        seconds.append(time.perf_counter() - start)
        if not check(result):
            raise RuntimeError(f"{name} is wrong on {workload}")
    print(workload, name, 1000 * statistics.median(seconds[1:]), sep="\t", flush=True)


def near(want: Array | float, tolerance: float) -> Callable[[Array], bool]:
    return lambda got: bool(np.abs(got - want).max() <= tolerance)


def quantizes(name: str, rows: Array, tolerance: float) -> Callable[[tuple[Array, float]], bool]:
    """Whether a map's mean error is near vkann's, and is that of its weights on a sample of the rows."""
    want, x = load(f"{name}-error")[0], rows[:: max(1, len(rows) // 500)].astype(np.float64)

    def check(result: tuple[Array, float]) -> bool:
        w, error = result[0].astype(np.float64), result[1]
        squares = ((w * w).sum(1) - 2 * x @ w.T).min(1) + (x * x).sum(1)
        return bool(abs(error / want - 1) < tolerance and abs(np.sqrt(squares.clip(0)).mean() / error - 1) < 0.1)

    return check


def finds_neighbors(name: str) -> Callable[[tuple[Array, Array]], bool]:
    """Whether the distances and rows are vkann's. Rounding in a product may swap rows that are nearly as far."""
    distances, rows = load(f"{name}-distances", 10), load(f"{name}-neighbors", 10)
    return lambda got: near(distances, 1e-3)(got[0]) and bool((got[1] == rows).mean() > 0.99)
