"""ONNX Runtime on the net that vkann exports, in blocks that fit the cache."""

import os

import numpy as np
import onnxruntime
from harness import Array, main, measure, of_job

BLOCK = 4096


def classify(workload: str) -> None:
    queries, want = np.load(of_job(workload, "queries.npy")), np.load(of_job(workload, "last-classes.npy"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(of_job(workload, "model.onnx"), options)
    name = session.get_inputs()[0].name

    def run() -> Array:
        blocks = (queries[first : first + BLOCK] for first in range(0, len(queries), BLOCK))
        return np.concatenate([session.run(["class"], {name: x})[0] for x in blocks])

    measure(workload, f"ONNX Runtime {onnxruntime.__version__}", run, lambda got: bool((got == want).mean() > 0.9999))


if __name__ == "__main__":
    main({"file-mlp-classify": classify})
