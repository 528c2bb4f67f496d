"""What the estimators share that scikit-learn has no namesake for."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from . import _rows, _truth
from ._errors import PARAMETERS
from ._estimator import Classifier, Estimator
from ._rows import Rows

# The library's setting for each parameter that has another name.
SETTINGS = {parameter: setting for setting, parameter in PARAMETERS.items() if "." not in setting}


@dataclass(repr=False, eq=False, kw_only=True)
class Native(Estimator):
    """Its parameters are the command's flags, with their defaults. It reads a frame as the command reads a file.

    Parameters
    ----------
    scale : {"standard", "minmax", "robust", "unit", "shift", "none"}, optional
        The default is "minmax" for Fuzzy ART and ARTMAP, and otherwise "standard".
    range : (low, high), optional
        In place of a scale, maps these to 0 and 1 in every feature.
    transforms : str or dict, optional
        "log", "log1p" or "asinh:C" for every numeric column, or a dict of those by column.
    missing : {"error", "skip", "mean", "keep"}
        What to do about a missing value. Only a map can keep one.
    nodata, categorical, ignore, allow : a value or a list, optional
        Values that stand for a missing one; columns of codes; columns to leave out; checks of docs/checks.md to turn off.
        A column is its name, or its index from 0.
    random_state : int or RandomState, optional
        The default is the command's seed, which is 1.
    device : str
        "auto", "vulkan", "vulkan:N" or "cpu".
    """

    scale: str | None = None
    range: tuple[float, float] | None = None
    transforms: Any = None
    missing: str = "error"
    nodata: Any = None
    categorical: Any = None
    ignore: Any = None
    allow: Any = None

    # The parameters that are no setting of the library's trainer.
    _not_settings: ClassVar[tuple[str, ...]] = ("missing", "nodata", "categorical", "ignore", "allow", "device", "random_state")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing != "error"
        return tags

    def _read(self, X: Any, reset: bool) -> Rows:
        has_options = self.missing != "error" or any(option is not None for option in (self.nodata, self.categorical, self.ignore))
        # A model that lacks some of the columns, or has categories, needs an array to be read as the training frame was.
        is_plain = reset or not (self._described("needs_table") or len(self._described("columns")) != self.n_features_in_)
        if not _rows.is_frame(X) and not has_options and is_plain:
            return super()._read(X, reset)
        X = validate_data(self, _rows.cells(X), reset=reset, skip_check_array=True)
        options = self._reading()
        if reset:
            self._dtype = np.float64
            ignored = [self._column(key) for key in _rows.listed(self.ignore)]
            coded = {self._column(key) for key in _rows.listed(self.categorical) + _rows.declared_categories(X)}
            options |= {"Categorical": sorted(coded.difference(ignored)), "Ignore": ignored}
        return _rows.table(X, **options)

    def _reading(self) -> dict[str, Any]:
        """Has the options of every reading, in training or after it."""
        return {"Missing": self.missing, "NoData": self.nodata, "Allow": self.allow}

    def _column(self, key: Any) -> str:
        """Takes a column's name, or its index from 0. The library counts columns from 1."""
        if not isinstance(key, numbers.Integral):
            return str(key)
        if not -self.n_features_in_ <= int(key) < self.n_features_in_:
            raise ValueError(f"X has {self.n_features_in_} columns, so none has the index {key}")
        index = int(key) % self.n_features_in_
        return str(self.feature_names_in_[index] if hasattr(self, "feature_names_in_") else index + 1)

    def _settings(self) -> dict[str, Any]:
        """Has the parameters that differ from their defaults, since the library warns of any that it is given and has no use for."""
        settings = {} if self.random_state is None else {"seed": self._seed()}
        for field in fields(self):
            value = getattr(self, field.name)
            is_default = value is None or (np.isscalar(value) and value == field.default)
            if field.name not in self._not_settings and not is_default:
                settings[SETTINGS.get(field.name, field.name.replace("_", "-"))] = self._spelled(field.name, value)
        return settings

    def _spelled(self, name: str, value: Any) -> Any:
        """Gives a parameter's value as the command's flag takes it."""
        if name == "transforms" and isinstance(value, Mapping):
            return [f"{self._column(key)}={function}" for key, function in value.items()]
        if name != "transforms" and isinstance(value, tuple | list | np.ndarray):
            return {"grid": "x", "threshold": "="}.get(name, ":").join(map(str, value))
        return value

    def _train(self, rows: Rows, settings: Mapping[str, Any], resume: bool = False, **request: Any) -> dict[str, Any]:
        outcome = super()._train(rows, settings, resume, partial=resume, **request)
        self.model_.allow = self.allow
        return outcome


class NativeClassifier(Classifier, Native):
    def fit(self, X: Any, y: Any) -> Self:
        """Learns the rows' classes."""
        rows = self._training_rows(X)
        self._learn_classes(rows, _truth.add_labels(rows, y), self._settings())
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learns more rows, which may bring new classes. The first call's rows fix the scaling."""
        resume, known = self.__sklearn_is_fitted__(), None if classes is None else np.unique(classes)
        if resume:
            known = self.classes_ if known is None else _truth.joined(self.classes_, known)
        rows = self._training_rows(X, resume)
        self._learn_classes(rows, _truth.add_labels(rows, y, known), self._settings(), resume)
        return self
