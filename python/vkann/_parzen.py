"""Classes and numbers from Parzen windows."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

from ._estimator import Regressor
from ._library import Array
from ._native import Native, NativeClassifier


@dataclass(repr=False, eq=False)
class Windows(Native):
    sigma: float | str = "auto"
    _: KW_ONLY
    contamination: float = 0.0

    _kind: ClassVar[str] = "parzen"

    @property
    def sigma_(self) -> float:
        """The windows' width, in scaled space."""
        return float(self._described("sigma"))

    def score_samples(self, X: Any) -> Array:
        """Gives each row's log density among all the training rows, in scaled space."""
        return self._predict(X, "log_densities")


@dataclass(repr=False, eq=False, kw_only=True)
class ParzenClassifier(NativeClassifier, Windows):
    """Lays a bell curve around each training row. A class's probability is its share of their sum. docs/parzen.md has the method.

    It also has the parameters of all vkann's own estimators: scale, range, transforms, missing, nodata, categorical, ignore, allow,
    random_state and device. docs/python.md describes them.

    Parameters
    ----------
    sigma : float or "auto"
        The windows' width in scaled space. "auto" chooses it by leaving one row out.
    contamination : float
        The share of rows like the training rows that `model_.classify` flags as anomalies.
    threshold : float or (class, float), optional
        Of two classes, the probability from which the rarer, or the named one, is the answer.
    sample : int, optional
        Starts with this many rows of each class, and adds those that it gets wrong.
    """

    threshold: Any = None
    sample: Any = None

    def predict_proba(self, X: Any) -> Array:
        """Gives each of `classes_` its probability."""
        return self._probabilities(X)


class ParzenRegressor(Regressor, Windows):
    """Predicts the mean of the training rows' targets, in which each counts by a bell curve of its distance.

    It has the parameters of `ParzenClassifier`, but for `threshold` and `sample`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Keeps the rows and their targets."""
        return self._fit(X, y, resume=False)

    def partial_fit(self, X: Any, y: Any) -> Self:
        """Keeps more rows. The first call's rows fix the scaling, and `sigma_`."""
        return self._fit(X, y, resume=self.__sklearn_is_fitted__())

    def _fit(self, X: Any, y: Any, resume: bool) -> Self:
        rows = self._training_rows(X, resume)
        self._add_targets(rows, y)
        self._train(rows, self._settings(), resume)
        return self
