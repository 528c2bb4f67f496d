"""Fuzzy ART and ARTMAP."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClusterMixin

from ._library import Array
from ._native import Native, NativeClassifier


@dataclass(repr=False, eq=False)
class Resonance(Native):
    vigilance: float = 0.9
    _: KW_ONLY
    alpha: float = 0.05
    beta: float = 1.0
    max_categories: int = 0
    epochs: int = 1
    order: str = "file"

    @property
    def boxes_(self) -> Array:
        """For each category, its least values and its greatest, in the data's own units. `model_.features` names the last axis."""
        return self._weights(self._described("boxes"))

    @property
    def hits_(self) -> Array:
        """How often each category won in training."""
        return np.array(self._described("hits"))


class FuzzyART(ClusterMixin, Resonance):
    """Sorts rows into categories, each a box that grows to take in similar rows. docs/fuzzy-art.md has the method.

    It also has the parameters of all vkann's own estimators: scale, range, transforms, missing, nodata, categorical, ignore, allow,
    random_state and device. docs/python.md describes them.

    Parameters
    ----------
    vigilance : float
        From 0 to 1. Higher gives more and smaller categories.
    alpha : float
        The choice parameter, above 0.
    beta : float
        The learning rate. 1 is fast learning.
    max_categories : int
        Rows that need more are not learned. 0 sets no limit.
    epochs : int
    order : {"file", "random"}
        Of the rows, which decides the categories.

    Attributes
    ----------
    labels_ : the category of each row of the latest call, as `predict` gives it afterwards.
    """

    _kind: ClassVar[str] = "fuzzyart"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns the rows. y is not used."""
        return self._fit(X, resume=False)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learns more rows. The first call's rows fix the scaling, unless `range` does."""
        return self._fit(X, resume=self.__sklearn_is_fitted__())

    def predict(self, X: Any) -> Array:
        """Gives each row's category, or -1 if none resonates."""
        return self._predict(X, "clusters")

    def _fit(self, X: Any, resume: bool) -> Self:
        self._cluster(self._training_rows(X, resume), self._settings(), resume)
        return self


@dataclass(repr=False, eq=False)
class ARTMAPClassifier(NativeClassifier, Resonance):
    """Covers each class with boxes, and gives a row the class of the box that fits it best.

    It has the parameters of `FuzzyART`, and one more.

    Parameters
    ----------
    sample : int, optional
        Starts with this many rows of each class, and adds those that it gets wrong.
    """

    _: KW_ONLY
    sample: Any = None

    _kind: ClassVar[str] = "artmap"
