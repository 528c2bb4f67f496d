"""Nearest neighbours: the search, its graphs, and the predictions from it."""

import numbers
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from . import _rows, _truth
from ._errors import require
from ._estimator import Classifier, Namesake, Regressor
from ._library import Array
from ._rows import Rows

METRICS = {
    "euclidean": "euclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "l1": "manhattan",
    "cityblock": "manhattan",
    "cosine": "cosine",
}


@dataclass(repr=False, eq=False, kw_only=True)
class Search(Namesake):
    """The search is exact, and uses all the cores or the GPU. So algorithm, leaf_size and n_jobs, which change no answer, choose nothing."""

    n_neighbors: Any = 5
    algorithm: str = "auto"
    leaf_size: int = 30
    metric: Any = "minkowski"
    p: float | None = 2
    metric_params: dict[str, Any] | None = None
    n_jobs: int | None = None

    _kind: ClassVar[str] = "knn"
    _parameter_names: ClassVar[Mapping[str, str]] = {"k": "n_neighbors"}

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Gives the distances and the indices of each row's nearest training rows, nearest first and the earlier first on a tie.

        Without X it does so for the training rows, which are not their own neighbours.
        """
        graph = self._nearest(X, n_neighbors)
        shape = len(graph["starts"]) - 1, -1
        indices = graph["rows"].astype(np.intp).reshape(shape)
        return (graph["distances"].astype(np.float64).reshape(shape), indices) if return_distance else indices

    def kneighbors_graph(self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity") -> Any:
        """Gives `kneighbors` as a CSR matrix of ones, or of distances."""
        return self._sparse(self._nearest(X, n_neighbors), mode)

    def _nearest(self, X: Any, k: Any) -> dict[str, Array]:
        self._model()
        k, most = _checked_k(self.n_neighbors if k is None else k), self.n_samples_fit_ - (X is None)
        if k > most:
            raise ValueError(f"Expected n_neighbors <= {most}, but n_neighbors = {k}, n_samples_fit = {self.n_samples_fit_}")
        return self._search(X, k=k)

    def _search(self, X: Any, **request: Any) -> dict[str, Array]:
        return self._model()._call("neighbors", rows=None if X is None else self._query_rows(X), **request)

    def _sparse(self, graph: Mapping[str, Array], mode: str) -> Any:
        if mode not in ("connectivity", "distance"):
            raise ValueError(f"mode={mode!r}: want 'connectivity' or 'distance'")
        values = graph["distances"].astype(np.float64) if mode == "distance" else np.ones(len(graph["rows"]))
        matrix = sparse.csr_matrix((values, graph["rows"], graph["starts"]), (len(graph["starts"]) - 1, self.n_samples_fit_))
        return sparse.csr_array(matrix) if get_config().get("sparse_interface") == "sparray" else matrix

    def _stored_rows(self, X: Any) -> tuple[Rows, dict[str, Any]]:
        """Starts a fit. It gives the rows, and the settings of the search."""
        require(self, "algorithm", "auto", "ball_tree", "kd_tree", "brute")
        require(self, "metric", "minkowski", *METRICS)
        parameters = self.metric_params or {}
        if not isinstance(parameters, Mapping) or set(parameters) - {"p"}:
            raise ValueError(f"vkann takes only p in metric_params, and not {parameters!r}")
        p, metric = parameters.get("p", self.p), self.metric
        if metric == "minkowski" and p not in (1, 2):
            raise ValueError(f"vkann takes the Minkowski metric with p=1 or p=2, and not p={p!r}")
        if metric == "minkowski":
            metric = "manhattan" if p == 1 else "euclidean"
        rows = self._training_rows(X)
        self.effective_metric_, self.n_samples_fit_ = metric, _rows.count(rows)
        self.effective_metric_params_: dict[str, Any] = {}
        # Taking an offset away would change the angles.
        return rows, {"metric": METRICS[metric], "scale": "none" if metric == "cosine" else "shift"}

    def _fit_search(self, X: Any) -> Self:
        rows, settings = self._stored_rows(X)
        k = 1 if self.n_neighbors is None else min(_checked_k(self.n_neighbors), self.n_samples_fit_)  # a query may ask for fewer
        self._train(rows, settings | {"k": k})
        return self


@dataclass(repr=False, eq=False, kw_only=True)
class NearestNeighbors(Search):
    """scikit-learn's NearestNeighbors, with `device` besides, for the Euclidean, Manhattan and cosine metrics."""

    radius: float | None = 1.0

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keeps the rows. y is not used."""
        return self._fit_search(X)

    def radius_neighbors(self, X: Any = None, radius: float | None = None, return_distance: bool = True, sort_results: bool = False) -> Any:
        """Gives the distances and the indices of the training rows within a radius, as an array for each row. They are always sorted."""
        graph = self._within(X, radius)
        indices = _ragged(graph["rows"].astype(np.intp), graph["starts"])
        return (_ragged(graph["distances"].astype(np.float64), graph["starts"]), indices) if return_distance else indices

    def radius_neighbors_graph(
        self, X: Any = None, radius: float | None = None, mode: str = "connectivity", sort_results: bool = False
    ) -> Any:
        """Gives `radius_neighbors` as a CSR matrix of ones, or of distances."""
        return self._sparse(self._within(X, radius), mode)

    def _within(self, X: Any, radius: float | None) -> dict[str, Array]:
        radius = self.radius if radius is None else radius
        if not isinstance(radius, numbers.Real) or not float(radius) >= 0:
            raise ValueError(f"radius={radius!r}: want a number from 0 up")
        return self._search(X, radius=min(float(radius), float(np.finfo(np.float32).max)))


@dataclass(repr=False, eq=False, kw_only=True)
class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Search):
    """scikit-learn's KNeighborsTransformer, with `device` besides. It gives the graph that Isomap, t-SNE and scanpy take."""

    mode: str = "distance"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keeps the rows. y is not used."""
        require(self, "mode", "distance", "connectivity")
        return self._fit_search(X)

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fits, and transforms the same rows."""
        return self.fit(X).transform(X)

    def transform(self, X: Any) -> Any:
        """Gives each row's neighbours as a CSR matrix. With distances it has one more, since a training row is its own nearest."""
        return self.kneighbors_graph(X, _checked_k(self.n_neighbors) + (self.mode == "distance"), self.mode)


@dataclass(repr=False, eq=False)
class Vote(Search):
    """All the rows at the last neighbour's distance share its vote, so no answer depends on the order of the rows."""

    n_neighbors: Any = 5
    _: KW_ONLY
    weights: Any = "uniform"

    def _voters(self, X: Any) -> tuple[Rows, dict[str, Any]]:
        require(self, "weights", "uniform", "distance", None)
        rows, settings = self._stored_rows(X)
        self._fitted_vote = _checked_k(self.n_neighbors), self.weights
        return rows, settings | {"k": self.n_neighbors, "weights": self.weights or "uniform"}

    def _predict(self, X: Any, field: str) -> Array:
        self._model()
        if X is None:
            raise ValueError("vkann does not predict each training row from the others for X=None: use cross_val_predict")
        if (self.n_neighbors, self.weights) != self._fitted_vote:
            raise ValueError("n_neighbors or weights has changed since the fit: fit again")
        return super()._predict(X, field)


class KNeighborsClassifier(Classifier, Vote):
    """scikit-learn's KNeighborsClassifier, with `device` besides, for one label a row and the Euclidean, Manhattan and cosine metrics."""

    def fit(self, X: Any, y: Any) -> Self:
        """Keeps the rows and their labels."""
        rows, settings = self._voters(X)
        self._learn_classes(rows, _truth.add_labels(rows, y), settings)
        self.outputs_2d_ = False
        return self

    def predict_proba(self, X: Any) -> Array:
        """Gives each of `classes_` its share of the votes."""
        shares = self._probabilities(X)
        if self.weights != "distance":  # 7 votes of 10 must reach a threshold of 0.7, which float32 falls short of
            whole = np.rint(shares * self.n_neighbors) / self.n_neighbors
            np.copyto(shares, whole, where=(np.abs(shares - whole) < 3e-7).all(axis=1, keepdims=True))
        return shares


class KNeighborsRegressor(Regressor, Vote):
    """scikit-learn's KNeighborsRegressor, with `device` besides, for the Euclidean, Manhattan and cosine metrics."""

    def fit(self, X: Any, y: Any) -> Self:
        """Keeps the rows and their targets."""
        rows, settings = self._voters(X)
        self._add_targets(rows, y)
        self._train(rows, settings)
        return self


def _checked_k(k: Any) -> int:
    if not isinstance(k, numbers.Integral) or int(k) < 1:
        raise ValueError(f"n_neighbors={k!r}: want a whole number from 1")
    return int(k)


def _ragged(values: Array, starts: Array) -> Array:
    lists = np.empty(len(starts) - 1, object)
    for row, part in enumerate(np.split(values, starts[1:-1])):
        lists[row] = part
    return lists
