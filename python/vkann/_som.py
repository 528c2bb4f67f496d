"""Self-organizing maps."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils import check_array

from . import _rows
from ._errors import require
from ._library import Array
from ._native import Native


@dataclass(repr=False, eq=False)
class SelfOrganizingMap(ClusterMixin, Native):
    """A grid of typical rows, on which similar ones are neighbours. Unit y * width + x is at (x, y). docs/som.md has the method.

    It also has the parameters of all vkann's own estimators: scale, range, transforms, missing, nodata, categorical, ignore, allow,
    random_state and device. docs/python.md describes them.

    Parameters
    ----------
    grid : (width, height), optional
        The default is chosen from the data.
    n_clusters : int or "auto", optional
        Groups the units into clusters, which are then the answers.
    linkage : {"ward", "average"}
        How the units are merged into clusters.
    topology : {"rect", "hex"}
    toroidal : bool
        Joins opposite edges.
    mode : {"batch", "online"}
    metric : {"euclidean", "manhattan", "cosine"}
    neighborhood : {"gaussian", "box"}
    radius, rate : (first, last), optional
        The neighbourhood's radius over the run, and online training's rate.
    init : {"pca", "random"} or array, optional
        An array has a row for each unit, as `weights_` does.
    epochs : int, optional
        The default is chosen from the data.
    order : {"random", "file"}
        Of the rows, in online training.

    Attributes
    ----------
    labels_ : the training rows' clusters or, without `n_clusters`, their units.
    quantization_error_, topographic_error_ : of the rows of `fit`.
    """

    grid: tuple[int, int] | None = None
    _: KW_ONLY
    n_clusters: int | str | None = None
    linkage: str = "ward"
    topology: str = "rect"
    toroidal: bool = False
    mode: str = "batch"
    metric: str = "euclidean"
    neighborhood: str = "gaussian"
    radius: Any = None
    rate: Any = None
    init: Any = None
    epochs: int | None = None
    order: str = "random"

    _kind: ClassVar[str] = "som"
    _not_settings: ClassVar[tuple[str, ...]] = (*Native._not_settings, "init")

    def fit(self, X: Any, y: Any = None) -> Self:
        """Trains the map. y is not used."""
        rows, settings, start = self._training_rows(X), self._settings(), None
        if isinstance(self.init, str):
            require(self, "init", "pca", "random")
            settings["init"] = self.init
        elif self.init is not None:
            start = _rows.contiguous(check_array(self.init, input_name="init"), np.float64)
        outcome = self._cluster(rows, settings, start=start)
        self.quantization_error_, self.topographic_error_ = outcome["quantization_error"], outcome["topographic_error"]
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Is `fit` the first time. Later calls move the map a little towards each row in turn, and the units keep their clusters."""
        if not self.__sklearn_is_fitted__():
            return self.fit(X)
        self._cluster(self._query_rows(X), {}, resume=True)
        return self

    def predict(self, X: Any) -> Array:
        """Gives each row's cluster or, without `n_clusters`, its unit."""
        return self._predict(X, self._described("answer"))

    def winners(self, X: Any) -> Array:
        """Gives the x and the y of each row's unit. Both are -1 for a row that is skipped."""
        units = self._predict(X, "winners")
        y, x = np.divmod(units, self.grid_[0])
        return np.column_stack([np.where(units < 0, -1, x), y])

    def score(self, X: Any, y: Any = None) -> float:
        """Gives the rows' mean distance from their units in scaled space, with a minus sign."""
        rows = self._query_rows(X)
        return -float(self.model_._call("evaluate", rows=rows)["measures"]["quantization_error"])

    @property
    def grid_(self) -> tuple[int, int]:
        """The width and the height."""
        height, width = self.umatrix_.shape
        return width, height

    @property
    def weights_(self) -> Array:
        """A row for each unit, in the data's own units. `model_.features` names the columns."""
        return self._weights(self._described("weights"))

    @property
    def umatrix_(self) -> Array:
        """Each unit's mean distance from its neighbours, as [y, x]."""
        return self._weights(self._described("umatrix"))

    @property
    def hits_(self) -> Array:
        """The number of training rows that each unit won."""
        return np.array(self._described("hits"))

    @property
    def unit_clusters_(self) -> Array | None:
        """Each unit's cluster, or None without `n_clusters`."""
        clusters = self._described("unit_clusters")
        return None if clusters is None else np.array(clusters)
