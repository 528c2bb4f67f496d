"""Densities from Gaussian windows."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from . import _rows, _truth
from ._errors import require
from ._estimator import Namesake
from ._library import Array


@dataclass(repr=False, eq=False, kw_only=True)
class KernelDensity(Namesake):
    """scikit-learn's KernelDensity, with `device` besides, for the Gaussian kernel and the Euclidean metric.

    The sum is always exact, so it meets any `atol` and `rtol`. `algorithm`, `breadth_first` and `leaf_size` change no answer.
    """

    bandwidth: float | str = 1.0
    algorithm: str = "auto"
    kernel: str = "gaussian"
    metric: str = "euclidean"
    atol: float = 0
    rtol: float = 0
    breadth_first: bool = True
    leaf_size: int = 40
    metric_params: dict[str, Any] | None = None

    _kind: ClassVar[str] = "parzen"
    _parameter_names: ClassVar[Mapping[str, str]] = {"sigma": "bandwidth"}

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Keeps the rows, and sets `bandwidth_`. y is not used."""
        require(self, "algorithm", "auto", "ball_tree", "kd_tree")
        require(self, "kernel", "gaussian")
        require(self, "metric", "euclidean", "l2")
        if self.metric_params:
            require(self, "metric_params", None)
        rows, bandwidth = self._training_rows(X), self.bandwidth
        if not isinstance(bandwidth, numbers.Real):
            require(self, "bandwidth", "scott", "silverman")
            factor = (self.n_features_in_ + 2) / 4 if bandwidth == "silverman" else 1
            bandwidth = (factor * _rows.count(rows)) ** (-1 / (self.n_features_in_ + 4))
        self._train(rows, {"sigma": float(bandwidth)}, weights=_truth.row_weights(rows, sample_weight))
        self.bandwidth_ = float(bandwidth)
        return self

    def score_samples(self, X: Any) -> Array:
        """Gives each row's log density."""
        return self._predict(X, "log_densities")

    def score(self, X: Any, y: Any = None) -> float:
        """Gives the sum of the rows' log densities."""
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Array:
        """Draws rows from the density."""
        stored, random = self._model()._call("rows"), check_random_state(random_state)
        bounds = np.cumsum(np.ones(len(stored["rows"])) if stored["weights"] is None else stored["weights"])
        chosen = np.searchsorted(bounds, random.uniform(size=n_samples) * bounds[-1])
        return np.asarray(random.normal(stored["rows"][chosen], self.bandwidth_))
