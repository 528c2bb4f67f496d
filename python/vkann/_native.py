"""What the estimators share that scikit-learn has no namesake for."""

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
    transforms : str, list or dict, optional
        "log", "log1p" or "asinh:C" for every numeric column, or a dict of those by column name.
    missing : {"error", "skip", "mean", "keep"}
        What to do about a missing value. Only a map can keep one.
    nodata, categorical, ignore, allow : a value or a list, optional
        Values that stand for a missing one; columns of codes; columns to leave out; checks of docs/checks.md to turn off.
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
        options = {"Missing": self.missing, "NoData": self.nodata, "Allow": self.allow}
        if reset:
            self._dtype = np.float64
            categorical = _rows.listed(self.categorical) + [
                name for name in _rows.declared_categories(X) if name not in _rows.listed(self.ignore)
            ]
            options |= {"Categorical": dict.fromkeys(categorical), "Ignore": self.ignore}
        return _rows.table(X, **options)

    def _settings(self) -> dict[str, Any]:
        """Has the parameters that differ from their defaults, since the library warns of any that it is given and has no use for."""
        settings = {} if self.random_state is None else {"seed": self._seed()}
        for field in fields(self):
            value = getattr(self, field.name)
            is_default = value is None or (np.isscalar(value) and value == field.default)
            if field.name not in self._not_settings and not is_default:
                settings[SETTINGS.get(field.name, field.name.replace("_", "-"))] = _spelled(field.name, value)
        return settings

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
        resume = self.__sklearn_is_fitted__()
        known = [np.asarray(labels) for labels in (self.classes_ if resume else None, classes) if labels is not None]
        rows = self._training_rows(X, resume)
        self._learn_classes(rows, _truth.add_labels(rows, y, np.unique(np.concatenate(known)) if known else None), self._settings(), resume)
        return self


def _spelled(name: str, value: Any) -> Any:
    """Gives a parameter's value as the command's flag takes it."""
    if name == "transforms":
        return [f"{column}={function}" for column, function in value.items()] if isinstance(value, Mapping) else _rows.listed(value)
    if isinstance(value, tuple | list | np.ndarray):
        return {"grid": "x", "threshold": "="}.get(name, ":").join(map(str, value))
    return value
