"""k-means."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_array

from . import _rows, _truth
from ._errors import require, warn
from ._estimator import Namesake
from ._library import Array


@dataclass(repr=False, eq=False)
class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Namesake):
    """scikit-learn's KMeans, with `device` besides.

    `init` cannot be a function. `n_clusters` may also be "auto", for the number with the best silhouette. Both algorithms give
    Lloyd's result, and X is never changed.
    """

    n_clusters: int | str = 8
    _: KW_ONLY
    init: Any = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    verbose: int = 0
    copy_x: bool = True
    algorithm: str = "lloyd"

    _kind: ClassVar[str] = "kmeans"
    _parameter_names: ClassVar[Mapping[str, str]] = {"restarts": "n_init", "epochs": "max_iter", "tolerance": "tol"}

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Finds the centres, and sets `cluster_centers_`, `labels_`, `inertia_` and `n_iter_`. y is not used."""
        require(self, "algorithm", "lloyd", "elkan")
        rows, start = self._training_rows(X), None
        settings = {"clusters": self.n_clusters, "epochs": self.max_iter, "tolerance": self.tol, "seed": self._seed()}
        if isinstance(self.init, str) or callable(self.init):
            require(self, "init", "k-means++", "random")
            usual_restarts = 10 if self.init == "random" else 1
            settings |= {"init": self.init, "restarts": usual_restarts if self.n_init == "auto" else self.n_init}
        else:
            start = _rows.contiguous(check_array(self.init, input_name="init"), np.float64)
            if self.n_init not in ("auto", 1):
                warn(f"init gives the centres, so there is one start in place of n_init={self.n_init}", RuntimeWarning)
        outcome = self._cluster(rows, settings, start=start, weights=_truth.row_weights(rows, sample_weight))
        self.inertia_, self.n_iter_ = float(outcome["inertia"]), outcome["steps"]
        return self

    @property
    def cluster_centers_(self) -> Array:
        """A row for each centre."""
        return self._weights(self._described("weights"))

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """Fits, and gives `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """Fits, and transforms the same rows."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def predict(self, X: Any) -> Array:
        """Gives each row's nearest centre."""
        return self._predict(X, "clusters")

    def transform(self, X: Any) -> Array:
        """Gives each row's distance from every centre."""
        rows = self._query_rows(X)
        distances: Array = self.model_._call("distances", rows=rows)["distances"]
        return distances.astype(rows["matrix"].dtype, copy=False)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Gives the inertia of X, with a minus sign."""
        rows = self._query_rows(X)
        squares = np.square(self.model_._predict(rows, "scores")["scores"], dtype=np.float64)
        weights = _truth.row_weights(rows, sample_weight)
        return -float(squares.sum() if weights is None else squares @ weights)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
