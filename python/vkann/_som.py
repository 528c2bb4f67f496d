"""Self-organizing maps."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils import check_array

from . import _rows
from ._errors import require
from ._library import Array
from ._native import Native
from ._rows import Rows


@dataclass(repr=False, eq=False)
class SelfOrganizingMap(ClusterMixin, Native):
    """A grid of typical rows, on which similar ones are neighbours. Unit y * width + x is at (x, y). docs/som.md has the method.

    It also has the parameters of all vkann's own estimators: scale, range, transforms, missing, nodata, categorical, ignore, allow,
    random_state and device. docs/python.md describes them.

    X may also be the path of an FCS file or of a folder of them, or a list of paths. docs/cytometry.md has the defaults for those.

    Parameters
    ----------
    grid : (width, height), optional
        The default is chosen from the data, or is (10, 10) for FCS files.
    n_clusters : int or "auto", optional
        Groups the units into clusters, which are then the answers.
    linkage : {"ward", "average"}, optional
        How the units are merged into clusters. The default is "ward", or "average" for FCS files.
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
    columns : list of str, optional
        The channels or markers of FCS files to learn from. The default is those that have a marker.
    compensate : "own", "no" or a path, optional
        Undoes the spillover of FCS files by each one's own matrix, which is the default, not at all, or by the matrix in a file.
    sample : int or "all", optional
        The most events of FCS files to learn from, with as many of each. The default is up to a million.
    data_set : int, optional
        The one to read of an FCS file that has several, from 1.

    Attributes
    ----------
    labels_ : the training rows' clusters or, without `n_clusters`, their units. A fit on files has none: `predict` gives them.
    quantization_error_, topographic_error_ : of the rows of `fit`.
    """

    grid: tuple[int, int] | None = None
    _: KW_ONLY
    n_clusters: int | str | None = None
    linkage: str | None = None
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
    columns: Any = None
    compensate: Any = None
    sample: int | str | None = None
    data_set: int | None = None

    _kind: ClassVar[str] = "som"
    _not_settings: ClassVar[tuple[str, ...]] = (*Native._not_settings, "init", "columns", "compensate", "data_set")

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

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        """Is `fit` and then `predict`."""
        self.fit(X)
        return self.predict(X) if _rows.is_files(X) else self.labels_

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

    def summarize(self, X: Any, by: str | None = "file") -> dict[str, Array]:
        """Gives the cells, shares and medians of each cluster in each FCS file: see `Model.summarize`."""
        return self._model().summarize(X, by)

    def write_fcs(self, X: Any, folder: str | os.PathLike[str], *, force: bool = False) -> list[Path]:
        """Writes FCS files again, with their units and clusters: see `Model.write_fcs`."""
        return self._model().write_fcs(X, folder, force=force)

    def _read(self, X: Any, reset: bool) -> Rows:
        if not _rows.is_files(X):
            for name in ("columns", "compensate", "sample", "data_set") if reset else ():
                if getattr(self, name) is not None:
                    raise ValueError(f"{name} is for FCS files, and X is not the path of any")
            return super()._read(X, reset)
        options = self._reading()
        if reset:
            named = {"Columns": self.columns, "Ignore": self.ignore, "Categorical": self.categorical}
            if not all(isinstance(name, str) for names in named.values() for name in _rows.listed(names)):
                raise ValueError("the channels of FCS files go by their names or their markers, and not by an index")
            options |= named | {"Compensate": _rows.compensation(self.compensate), "DataSet": self.data_set}
        return _rows.files(X, **options)

    def _cluster(self, rows: Rows, settings: Mapping[str, Any], resume: bool = False, **request: Any) -> dict[str, Any]:
        if "paths" not in rows:
            return super()._cluster(rows, settings, resume, **request)
        outcome = self._train(rows, settings, resume, **request)
        self.__dict__.pop("labels_", None)
        columns = self.model_.columns
        self.n_features_in_, self.feature_names_in_, self._dtype = len(columns), np.array(columns, object), np.float64
        return outcome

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
