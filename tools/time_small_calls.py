"""Times importing the installed package and answering one row, beside scikit-learn, for docs/python.md."""

import statistics
import subprocess
import sys
import timeit
import warnings
from functools import partial

import numpy as np
import pandas as pd
import vkann
from sklearn import cluster, neighbors, neural_network

CALLS = [
    (cluster.KMeans, "predict"),
    (neighbors.KNeighborsClassifier, "predict"),
    (neighbors.KernelDensity, "score_samples"),
    (neural_network.MLPClassifier, "predict_proba"),
    (neural_network.MLPRegressor, "predict"),
]
AFTER_SKLEARN = "import sklearn, time; start = time.perf_counter(); import vkann; print(time.perf_counter() - start)"


def main() -> None:
    warnings.simplefilter("ignore")
    seconds = statistics.median(float(subprocess.check_output([sys.executable, "-c", AFTER_SKLEARN])) for _ in range(7))
    print(f"import, after scikit-learn's: {1000 * seconds:.0f} ms")
    rows = np.random.default_rng(0).normal(size=(5000, 16))
    for theirs, method in CALLS:
        times = []
        for x in rows, pd.DataFrame(rows).add_prefix("x"):
            for estimator in getattr(vkann, theirs.__name__)(), theirs():
                answer = partial(getattr(estimator.fit(x, rows[:, 0] > 0), method), x[:1])
                times.append(f"{1e4 * statistics.median(timeit.repeat(answer, number=100, repeat=21)):.0f}")
        print(f"{theirs.__name__}.{method}, µs for an array and for a frame, vkann's first:", *times)


if __name__ == "__main__":
    main()
