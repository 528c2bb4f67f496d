"""NumPy and SciPy: float32, in place, and in blocks that fit the cache."""

from functools import partial

import numpy as np
import scipy
from harness import Array, layers, load, main, measure, near, quantizes
from scipy import ndimage
from scipy.sparse import csc_array

NAME = f"NumPy {np.__version__}"


def gemm(workload: str) -> None:
    a = np.random.default_rng(1).random((1024, 1024), np.float32)
    want = a[:8].astype(np.float64) @ a
    measure(workload, NAME, lambda: a @ a, lambda got: near(want, 0.01)(got[:8]))


def batch_map(workload: str, name: str, features: int, side: int, block: int) -> None:
    rows, start, epochs, steps = load(f"{name}-rows", features), load(f"{name}-start", features), 10, np.arange(side)

    def scoring(weights: Array) -> Array:
        return np.asarray(np.c_[weights, -(weights * weights).sum(1) / 2].T.copy())

    def run() -> tuple[Array, float]:
        weights, extended = start, np.c_[rows, np.ones(len(rows), np.float32)]
        blocks = np.array_split(extended, len(rows) // block)
        for epoch in range(epochs):
            scores = scoring(weights)
            winners = np.concatenate([(x @ scores).argmax(1) for x in blocks])
            members = csc_array((extended[:, -1], winners, np.arange(len(rows) + 1)), (side * side, len(rows)))
            radius = side / 4 - (side / 4 - 1) * epoch / epochs
            h = np.exp(-((steps[:, None] - steps) ** 2) / (2 * radius**2))  # float64, or far units' sums would vanish
            across = (h @ (members @ extended).reshape(side, -1)).reshape(side, side, -1)
            smooth = (h @ across).reshape(side * side, -1)
            weights = (smooth[:, :-1] / smooth[:, -1:]).astype(np.float32)
        # A last search gives each row's two best units, for the quantization and topographic errors.
        scores, error = scoring(weights), 0.0
        for x in blocks:
            products = x @ scores
            best = products.argmax(1)
            products[np.arange(len(x)), best] = -np.inf
            products.argmax(1)
            error += np.linalg.norm(x[:, :-1] - weights[best], axis=1).sum()
        return weights, error / len(rows)

    measure(workload, NAME, run, quantizes(name, rows, 0.01))


def sigmoid(x: Array, biases: Array) -> Array:
    np.subtract(-biases, x, out=x)
    np.exp(x, out=x)
    x += 1
    np.reciprocal(x, out=x)
    return x


def epoch(workload: str) -> None:
    x, start = load("pictures", 484), layers(load("net-start"), 484, 128, 10)
    targets = np.eye(10, dtype=np.float32)[load("pictures-classes").astype(int)]
    right = near(load("net-after"), 1e-6)

    def run() -> tuple[Array, float]:
        w1, b1, w2, b2 = start
        sums, loss = [np.zeros_like(part) for part in start], 0.0
        for block, t in zip(np.array_split(x, 28), np.array_split(targets, 28)):
            y = sigmoid(block @ w1, b1)
            z = sigmoid(y @ w2, b2)
            loss += np.square(z - t).sum() / 2
            outer = (z - t) * z * (1 - z)
            sums[2] += y.T @ outer
            inner = outer @ w2.T
            inner *= y
            inner *= np.subtract(1, y, out=y)
            sums[0] += block.T @ inner
            sums[1] += inner.sum(0)
            sums[3] += outer.sum(0)
        return np.concatenate([(part - 0.1 / len(x) * g).ravel() for part, g in zip(start, sums)]), loss / len(x)

    measure(workload, NAME, run, lambda got: right(got[0]) and got[1] > 0)


def parzen(workload: str) -> None:
    rows, queries, classes = load("parzen-rows", 16), load("parzen-queries", 16), load("parzen-classes")
    right, order = near(load("parzen-probabilities", 26), 2e-3), np.argsort(classes)
    scaled, starts = (rows[order] / 0.03**2).T.copy(), np.searchsorted(classes[order], np.arange(26))

    def run() -> tuple[Array, Array]:
        scores = []
        for block in np.array_split(queries / np.linalg.norm(queries, axis=1, keepdims=True), 64):
            terms = block @ scaled
            terms -= terms.max(1, keepdims=True)
            np.maximum(terms, -80, out=terms)  # denormal numbers would be slower
            scores.append(np.add.reduceat(np.exp(terms, out=terms), starts, 1))
        joined = np.concatenate(scores)
        return joined / joined.sum(1, keepdims=True), joined.argmax(1)

    measure(workload, NAME, run, lambda got: right(got[0]))


def window(workload: str) -> None:
    frame = load("frame", 640, 4).astype(np.uint8)
    w1, b1, w2, b2 = layers(load("ball-net"), 7, 3, 1)
    features, box = np.empty((7, 480, 640), np.float32), np.add.outer(640 * np.arange(-4, 5), np.arange(-4, 5)).ravel()

    def run() -> tuple[Array, Array]:
        bands = frame.transpose(2, 0, 1)[:3].astype(np.float32, order="C")
        bands.sum(0, out=features[6])
        ndimage.uniform_filter(bands, (1, 7, 7), features[:3], "nearest")
        ndimage.uniform_filter(np.square(bands, out=bands), (1, 7, 7), bands, "nearest")
        bands -= features[:3] ** 2
        bands *= 49 / 48
        np.sqrt(bands.clip(0, out=bands), out=features[3:6])
        ball = sigmoid(w2.T @ sigmoid(w1.T @ features.reshape(7, -1), b1[:, None]), b2).ravel()
        likely = np.flatnonzero(ball >= 0.5)
        best = likely[ball.take(likely[:, None] + box, mode="clip").sum(1).argmax()]
        return ball, np.array([best % 640, best // 640])

    right, placed = near(load("ball-probabilities", 2)[:, 1], 2e-3), near(load("ball"), 1)
    measure(workload, f"SciPy {scipy.__version__}", run, lambda got: right(got[0]) and placed(got[1]))


if __name__ == "__main__":
    narrow = partial(batch_map, name="batch", features=16, side=40, block=500)
    wide = partial(batch_map, name="wide-som", features=300, side=80, block=2000)
    main({"gemm": gemm, "som-batch": narrow, "wide-som": wide, "mlp-epoch": epoch, "parzen": parzen, "window": window})
