"""A class map by rasterio and scikit-learn, a row of tiles at a time: scene.py WEIGHTS.npy SCENE.tif MAP.tif."""

import sys

import numpy as np
import rasterio
from rasterio.windows import Window
from sklearn.neural_network import MLPClassifier

NO_DATA, TILE, CHUNK = 255, 256, 4096  # a chunk's hidden layer stays in the cache


def load_net(path: str) -> MLPClassifier:
    """Takes `vkann export --unscaled` of a net with one hidden layer. Each layer has its biases first."""
    rows = np.load(path)
    layers = [rows[rows[:, 1] == layer] for layer in (0, 1)]
    tables = [layer[:, 4].reshape(-1, int(layer[:, 3].max()) + 1) for layer in layers]
    features, hidden, classes = len(tables[0]) - 1, tables[0].shape[1], np.arange(1, tables[1].shape[1] + 1, dtype=np.uint8)
    net = MLPClassifier((hidden,)).partial_fit(np.zeros((len(classes), features), np.float32), classes, classes=classes)
    net.coefs_, net.intercepts_ = [table[1:] for table in tables], [table[0] for table in tables]
    return net


def main(weights: str, scene: str, output: str) -> None:
    net = load_net(weights)
    with rasterio.open(scene) as source:
        profile = source.profile | {"count": 1, "dtype": "uint8", "nodata": NO_DATA, "compress": "deflate", "zlevel": 1}
        with rasterio.open(output, "w", **profile) as target:
            for top in range(0, source.height, TILE):
                window = Window(0, top, source.width, min(TILE, source.height - top))
                bands = source.read(window=window).reshape(source.count, -1)
                valid = (bands != source.nodata).all(0)
                x, codes = bands.T[valid].astype(np.float32), np.full(valid.shape, NO_DATA, np.uint8)
                codes[valid] = np.concatenate([net.predict(x[first : first + CHUNK]) for first in range(0, len(x), CHUNK)])
                target.write(codes.reshape(-1, source.width), 1, window=window)


if __name__ == "__main__":
    main(*sys.argv[1:])
