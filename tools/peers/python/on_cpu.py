"""NumPy, SciPy, scikit-learn and MiniSom: float32, in place, and in blocks that fit the cache."""

import numpy as np
from harness import Array, layers, load, measure, near, quantizes
from minisom import MiniSom
from scipy import ndimage
from sklearn.neighbors import KernelDensity

SIDE, SIGMA = 40, 0.03


def gemm() -> None:
    a = np.random.default_rng(1).random((1024, 1024), np.float32)
    want = a[:8].astype(np.float64) @ a
    measure("gemm", "NumPy", lambda: a @ a, lambda got: near(want, 0.01)(got[:8]))


def online_map() -> None:
    rows, start = load("online-rows", 40), load("online-start", 40)

    def run() -> Array:
        som = MiniSom(
            SIDE, SIDE, 40, sigma=10, learning_rate=0.5,
            decay_function="linear_decay_to_zero", sigma_decay_function="linear_decay_to_one",
        )  # fmt: skip
        som.get_weights()[:] = start.reshape(SIDE, SIDE, -1)
        som.train(rows, len(rows))
        return np.asarray(som.get_weights()).reshape(SIDE * SIDE, -1)

    measure("som-online", "MiniSom", run, quantizes("online", rows))


def batch_map() -> None:
    rows, start, epochs = load("batch-rows", 16), load("batch-start", 16), 10
    steps = np.arange(SIDE)

    def run() -> Array:
        weights, extended = start, np.c_[rows, np.ones(len(rows), np.float32)]
        for epoch in range(epochs):
            scores = np.c_[weights, -(weights * weights).sum(1) / 2].T.copy()
            winners = np.concatenate([(block @ scores).argmax(1) for block in np.array_split(extended, 32)])
            sums = np.stack([np.bincount(winners, column, SIDE * SIDE) for column in extended.T])
            h = np.exp(-((steps[:, None] - steps) ** 2) / (2 * (10 - 9 * epoch / epochs) ** 2))
            smooth = (h @ sums.reshape(-1, SIDE, SIDE) @ h).reshape(-1, SIDE * SIDE)
            weights = (smooth[:-1] / smooth[-1]).T.astype(np.float32)
        return weights

    measure("som-batch", "NumPy", run, quantizes("batch", rows))


def sigmoid(x: Array, biases: Array) -> Array:
    np.subtract(-biases, x, out=x)
    np.exp(x, out=x)
    x += 1
    np.reciprocal(x, out=x)
    return x


def epoch() -> None:
    x, start = load("pictures", 484), layers(load("net-start"), 484, 128, 10)
    targets = np.eye(10, dtype=np.float32)[load("pictures-classes").astype(int)]

    def run() -> Array:
        w1, b1, w2, b2 = start
        sums = [np.zeros_like(part) for part in start]
        for block, t in zip(np.array_split(x, 28), np.array_split(targets, 28)):
            y = sigmoid(block @ w1, b1)
            z = sigmoid(y @ w2, b2)
            outer = (z - t) * z * (1 - z)
            sums[2] += y.T @ outer
            inner = outer @ w2.T
            inner *= y
            inner *= np.subtract(1, y, out=y)
            sums[0] += block.T @ inner
            sums[1] += inner.sum(0)
            sums[3] += outer.sum(0)
        return np.concatenate([(part - 0.1 / len(x) * g).ravel() for part, g in zip(start, sums)])

    measure("mlp-epoch", "NumPy", run, near(load("net-after"), 1e-6))


def parzen() -> None:
    rows, queries, classes = load("parzen-rows", 16), load("parzen-queries", 16), load("parzen-classes")
    right, order = near(load("parzen-probabilities", 26), 2e-3), np.argsort(classes)
    scaled, starts = (rows[order] / SIGMA**2).T.copy(), np.searchsorted(classes[order], np.arange(26))

    def with_numpy() -> Array:
        scores = []
        for block in np.array_split(queries, 64):
            terms = block @ scaled
            terms -= terms.max(1, keepdims=True)
            np.maximum(terms, -80, out=terms)  # denormal numbers would be slower
            scores.append(np.add.reduceat(np.exp(terms, out=terms), starts, 1))
        joined = np.concatenate(scores)
        return np.asarray(joined / joined.sum(1, keepdims=True))

    fitted = [KernelDensity(bandwidth=SIGMA).fit(rows[classes == c]) for c in range(26)]

    def with_scikit_learn() -> Array:
        logs = np.stack([k.score_samples(queries) for k in fitted], 1) + np.log(np.bincount(classes.astype(int)))
        return np.asarray(logs.argmax(1))

    measure("parzen", "NumPy", with_numpy, right)
    labels = load("parzen-probabilities", 26).argmax(1)
    measure("parzen", "scikit-learn", with_scikit_learn, lambda got: bool((got == labels).mean() > 0.9))


def window() -> None:
    frame = load("frame", 640, 4).astype(np.uint8)
    w1, b1, w2, b2 = layers(load("ball-net"), 7, 3, 1)
    features = np.empty((7, 480, 640), np.float32)

    def run() -> Array:
        bands = frame.transpose(2, 0, 1)[:3].astype(np.float32, order="C")
        bands.sum(0, out=features[6])
        ndimage.uniform_filter(bands, (1, 7, 7), features[:3], "nearest")
        ndimage.uniform_filter(np.square(bands, out=bands), (1, 7, 7), bands, "nearest")
        bands -= features[:3] ** 2
        bands *= 49 / 48
        np.sqrt(bands.clip(0, out=bands), out=features[3:6])
        return sigmoid(w2.T @ sigmoid(w1.T @ features.reshape(7, -1), b1[:, None]), b2).ravel()

    measure("window", "SciPy", run, near(load("ball-probabilities", 2)[:, 1], 2e-3))


if __name__ == "__main__":
    with np.errstate(over="ignore"):
        for peer in gemm, online_map, batch_map, epoch, parzen, window:
            peer()
