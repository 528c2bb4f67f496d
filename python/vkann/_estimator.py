"""What all the estimators share."""

import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _rows, _truth
from ._display import Page, Picture
from ._library import Array, Handle, call
from ._model import Model, fields_of, labels_of
from ._progress import Progress
from ._rows import Rows


@dataclass(repr=False, eq=False, kw_only=True)
class Estimator(BaseEstimator):
    """Each estimator is a dataclass, whose fields are its parameters."""

    random_state: Any = None
    device: str = "auto"

    # The library's name for the kind, and the parameters that are not named as its settings are.
    _kind: ClassVar[str]
    _parameter_names: ClassVar[Mapping[str, str]] = {}

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the model file that the command and `vkann.load` open. Without force, it replaces only another model."""
        self._model().save(path, force=force)

    def plot(self, view: str | None = None, X: Any = None, y: Any = None, *, columns: Any = None, format: str = "png") -> Picture:
        """Draws a picture that shows in a notebook: see `Model.plot`."""
        return self._model().plot(view, X, y, columns=columns, format=format)

    def report(self, X: Any = None, y: Any = None, *, title: str | None = None) -> Page:
        """Writes a page that shows in a notebook: see `Model.report`."""
        return self._model().report(X, y, title=title)

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _model(self) -> Model:
        """Gives the fitted model, on the device that the estimator names now."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        self.model_.device = self.device
        return self.model_

    def _described(self, name: str) -> Any:
        return self._model()._description[name]

    def _weights(self, values: Array) -> Array:
        """Gives them in the type of the training data. They are read-only, since a change could not reach the model."""
        weights = values.astype(self._dtype, copy=False).view()
        weights.flags.writeable = False
        return weights

    def _training_rows(self, X: Any, resume: bool = False) -> Rows:
        if resume:
            return self._query_rows(X)
        self.__dict__.pop("model_", None)
        return self._read(X, reset=True)

    def _query_rows(self, X: Any) -> Rows:
        self._model()
        return self._read(X, reset=False)

    def _read(self, X: Any, reset: bool) -> Rows:
        """Checks X as scikit-learn's estimators do. With reset, it sets n_features_in_ and feature_names_in_."""
        values = None if reset else _rows.plain_values(X, vars(self).get("feature_names_in_"))
        if values is not None and values.shape[1] == self.n_features_in_:
            return _rows.matrix(values)
        try:
            X = validate_data(self, _rows.unmasked(X), reset=reset, **_rows.ARRAY_CHECKS)
        except (TypeError, ValueError) as error:
            if others := _rows.columns_without_numbers(X):
                raise ValueError(f"{error}\nThese columns of X do not hold numbers: {others}. Encode them, or leave them out.") from None
            raise
        if not reset:
            return _rows.matrix(X)
        self._dtype = np.float32 if X.dtype == np.float32 else np.float64
        return _rows.matrix(X, getattr(self, "feature_names_in_", None))

    def _train(self, rows: Rows, settings: Mapping[str, Any], resume: bool = False, **request: Any) -> dict[str, Any]:
        """Sets model_, and returns the outcome. A setting that is repeated has a list."""
        handle = Handle()
        try:
            result = call(
                "train",
                self._parameter_names,
                Progress(type(self).__name__, bool(getattr(self, "verbose", False))),
                kind=self._kind,
                device=str(self.device),
                model=self.model_._handle if resume else None,
                new=handle,
                rows=rows,
                settings={name: [str(v) for v in (value if isinstance(value, list) else [value])] for name, value in settings.items()},
                **request,
            )
        except ValueError as error:
            if "paths" in rows:
                raise
            shape = f"n_samples={_rows.count(rows)}, n_features={self.n_features_in_}"
            raise ValueError(f"{error}\nThat is from fitting {self!r} with {shape}.") from None
        self.model_: Model = Model(result["model"], handle, self.device)
        return dict(result["outcome"])

    def _cluster(self, rows: Rows, settings: Mapping[str, Any], resume: bool = False, **request: Any) -> dict[str, Any]:
        """Is _train, and also sets labels_: the rows' clusters or, on a map without any, their units."""
        outcome = self._train(rows, settings, resume, fields=["clusters", "winners"], **request)
        self.labels_ = fields_of(outcome["prediction"], rows)[self._described("answer")]
        return outcome

    def _predict(self, X: Any, field: str) -> Array:
        rows = self._query_rows(X)
        return self.model_._predict(rows, field)[field]

    def _seed(self) -> int:
        """A whole number is the command's --seed. Otherwise one is drawn, as scikit-learn's estimators would."""
        if isinstance(self.random_state, numbers.Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))


class Namesake(Estimator):
    """An estimator with the name and the meaning of one of scikit-learn's. It scales nothing, and every feature counts."""

    def _train(self, rows: Rows, settings: Mapping[str, Any], resume: bool = False, **request: Any) -> dict[str, Any]:
        return super()._train(rows, {"scale": "shift", **settings}, resume, counts_constants=True, **request)


class Classifier(ClassifierMixin, Estimator):
    """It gives labels back in their own type."""

    def predict(self, X: Any) -> Array:
        """Gives each row's label."""
        indices = self._predict(X, "classes")
        return labels_of(self.classes_[self._columns], indices)

    def _learn_classes(
        self, rows: Rows, classes: Array, settings: Mapping[str, Any], resume: bool = False, **request: Any
    ) -> dict[str, Any]:
        """Is _train for rows that have labels. The model may have its classes in another order, and lack those without rows."""
        outcome = self._train(rows, settings, resume, **request)
        columns = {text: column for column, text in enumerate(rows["classes"])}
        self.classes_, self._columns = classes, np.array([columns[text] for text in self._described("classes")])
        return outcome

    def _probabilities(self, X: Any) -> Array:
        shares = self._predict(X, "probabilities")
        if np.array_equal(self._columns, np.arange(len(self.classes_))):
            return shares
        placed = np.zeros((len(shares), len(self.classes_)))
        placed[:, self._columns] = shares
        return placed


class Regressor(RegressorMixin, MultiOutputMixin, Estimator):
    """It learns one target or several."""

    _keeps_target_axis = False

    def predict(self, X: Any) -> Array:
        """Gives each row's value, or a column for each target if y had columns."""
        values = self._predict(X, "values")
        return values if values.shape[1] > 1 or self._keeps_target_axis else values[:, 0]

    def _add_targets(self, rows: Rows, y: Any) -> None:
        self._keeps_target_axis = _truth.add_targets(rows, y)
