"""Multilayer perceptrons."""

import numbers
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from . import _rows, _truth
from ._errors import require, warn
from ._estimator import Classifier, Namesake, Regressor
from ._library import Array
from ._rows import Rows

ACTIVATIONS = {"relu": "relu", "tanh": "tanh", "logistic": "sigmoid"}


@dataclass(repr=False, eq=False, kw_only=True)
class Perceptron(Namesake):
    """It has the solvers "adam" and "sgd", at a constant rate. Its starting weights have scikit-learn's ranges, and other values."""

    hidden_layer_sizes: Any = (100,)
    activation: str = "relu"
    solver: str = "adam"
    alpha: float = 0.0001
    batch_size: Any = "auto"
    learning_rate: str = "constant"
    learning_rate_init: float = 0.001
    power_t: float = 0.5
    max_iter: int = 200
    shuffle: bool = True
    tol: float = 1e-4
    verbose: bool = False
    warm_start: bool = False
    momentum: float = 0.9
    nesterovs_momentum: bool = True
    early_stopping: bool = False
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: Any = 10
    max_fun: int = 15000

    _kind: ClassVar[str] = "mlp"
    _parameter_names: ClassVar[Mapping[str, str]] = {
        "hidden": "hidden_layer_sizes",
        "optimizer": "solver",
        "l2": "alpha",
        "batch": "batch_size",
        "rate": "learning_rate_init",
        "epochs": "max_iter",
        "tolerance": "tol",
        "validation": "validation_fraction",
        "patience": "n_iter_no_change",
        "restarts": "another random_state",
        "scale": "a scaler before the net, as with the command's scale",
        "class-weight": "sample_weight, as with the command's class_weight",
    }

    @property
    def coefs_(self) -> list[Array]:
        """Each layer's weights, with a row for each input."""
        return [self._weights(weights) for weights, _ in self._layers()]

    @property
    def intercepts_(self) -> list[Array]:
        """Each layer's biases."""
        return [self._weights(biases[:, 0]) for _, biases in self._layers()]

    def _layers(self) -> list[list[Array]]:
        return list(self._described("layers"))

    def _resumes(self, partial: bool) -> bool:
        if partial and self.early_stopping:
            raise ValueError("partial_fit does not support early_stopping=True")
        return (partial or self.warm_start) and self.__sklearn_is_fitted__()

    def _settings(self, rows: Rows, weights: Array | None, partial: bool) -> dict[str, Any]:
        require(self, "activation", *ACTIVATIONS)
        require(self, "solver", "adam", "sgd")
        for name in "shuffle", "warm_start", "nesterovs_momentum", "early_stopping":
            require(self, name, True, False)
        for name in "alpha", "validation_fraction", "max_iter", "n_iter_no_change":
            if not isinstance(getattr(self, name), numbers.Real) or not getattr(self, name) >= 0:
                raise ValueError(f"{name}={getattr(self, name)!r}: want a number from 0 up")
        batch = 200 if self.batch_size == "auto" else self.batch_size
        if not isinstance(batch, numbers.Integral) or int(batch) < 1:
            raise ValueError(f"batch_size={batch!r}: want 'auto' or a whole number from 1")
        if self.early_stopping and self.validation_fraction == 0:
            raise ValueError("early_stopping needs a validation_fraction above 0")
        validation = self.validation_fraction if self.early_stopping else 0
        # scikit-learn divides alpha by the total weight of a batch's rows.
        batch_weight = min(int(batch), max(1, round(_rows.count(rows) * (1 - validation))))
        if weights is not None and 0 < weights.mean() < np.inf:
            batch_weight *= weights.mean()
        hidden = ",".join(map(str, _rows.listed(self.hidden_layer_sizes)))
        return self._optimizer() | {
            **({"hidden": hidden, "activation": ACTIVATIONS[self.activation]} if hidden else {"hidden": "none"}),
            "rate": self.learning_rate_init,
            "batch": batch,
            "l2": self.alpha / batch_weight,
            "epochs": 1 if partial else self.max_iter,
            "tolerance": self.tol,
            "patience": min(self.n_iter_no_change, self.max_iter),
            "validation": validation,
            "order": "random" if self.shuffle else "file",
            "seed": self._seed(),
        }

    def _optimizer(self) -> dict[str, Any]:
        if self.solver == "sgd":
            require(self, "learning_rate", "constant")
            return {"optimizer": "nesterov" if self.nesterovs_momentum else "sgd", "momentum": self.momentum}
        require(self, "learning_rate", "constant", "invscaling", "adaptive")  # which scikit-learn applies only to sgd
        require(self, "beta_1", 0.9)
        require(self, "beta_2", 0.999)
        require(self, "epsilon", 1e-8)
        return {"optimizer": "adam"}

    def _record(self, outcome: Mapping[str, Any], rows: Rows, resumed: bool, partial: bool) -> None:
        """Sets the fitted attributes that tell how training went."""
        losses, scores = outcome["losses"], outcome["scores"]
        self.loss_curve_: list[float] = (self.loss_curve_ if resumed else []) + losses
        self.t_: int = (self.t_ if resumed else 0) + len(losses) * (_rows.count(rows) - outcome["held_out"])
        self.n_iter_, self.loss_, self.best_loss_ = len(losses), losses[-1], None if scores else min(self.loss_curve_)
        self.validation_scores_, self.best_validation_score_ = scores, max(scores) if scores else None
        self.n_layers_, self.n_outputs_ = len(self._layers()) + 1, len(self.intercepts_[-1])
        if not partial and not outcome["converged"]:
            warn(f"Maximum iterations ({self.max_iter}) reached and the optimization hasn't converged yet.", ConvergenceWarning)


@dataclass(repr=False, eq=False)
class MLPClassifier(Classifier, Perceptron):
    """scikit-learn's MLPClassifier, with `device` besides, for one label a row and the solvers "adam" and "sgd"."""

    hidden_layer_sizes: Any = (100,)
    activation: str = "relu"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains the net until its loss or its validation score levels off, or for `max_iter` epochs."""
        return self._fit(X, y, sample_weight, None, partial=False)

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Any = None) -> Self:
        """Trains for one epoch on these rows. The first call must list all the classes."""
        if classes is None and not self.__sklearn_is_fitted__():
            raise ValueError("classes must be passed on the first call to partial_fit.")
        return self._fit(X, y, sample_weight, None if classes is None else np.unique(classes), partial=True)

    def predict_proba(self, X: Any) -> Array:
        """Gives each of `classes_` its probability."""
        return self._probabilities(X)

    def predict_log_proba(self, X: Any) -> Array:
        """Gives the logarithms of `predict_proba`."""
        return np.asarray(np.log(self.predict_proba(X)))

    def _fit(self, X: Any, y: Any, sample_weight: Any, classes: Array | None, partial: bool) -> Self:
        resume = self._resumes(partial)
        if resume and classes is not None and not np.array_equal(classes, self.classes_):
            raise ValueError(f"classes={classes!r} is not the same as on the last call to partial_fit, which had {self.classes_!r}")
        rows, known = self._training_rows(X, resume), self.classes_ if resume else classes
        classes, weights = _truth.add_labels(rows, y, known), _truth.row_weights(rows, sample_weight)
        if known is not None and len(classes) > len(known):
            raise ValueError(f"y has the labels {np.setdiff1d(classes, known)!r}, which are not among the classes {known!r}")
        outcome = self._learn_classes(rows, classes, self._settings(rows, weights, partial), resume, partial=partial, weights=weights)
        self._record(outcome, rows, resume, partial)
        self.out_activation_ = "logistic" if len(classes) == 2 else "softmax"
        return self

    def _layers(self) -> list[list[Array]]:
        """Has the outputs in the order of classes_. Of two, it has the one logistic output that their softmax amounts to."""
        *hidden, (weights, biases) = super()._layers()
        order = np.argsort(self._columns)
        weights, biases = weights[:, order], biases[order]
        return [*hidden, [np.diff(weights, axis=1), np.diff(biases, axis=0)] if len(order) == 2 else [weights, biases]]


@dataclass(repr=False, eq=False)
class MLPRegressor(Regressor, Perceptron):
    """scikit-learn's MLPRegressor, with `device` besides, for the squared error and the solvers "adam" and "sgd"."""

    hidden_layer_sizes: Any = (100,)
    activation: str = "relu"
    _: KW_ONLY
    loss: str = "squared_error"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains the net until its loss or its validation score levels off, or for `max_iter` epochs."""
        return self._fit(X, y, sample_weight, partial=False)

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains for one epoch on these rows."""
        return self._fit(X, y, sample_weight, partial=True)

    def _fit(self, X: Any, y: Any, sample_weight: Any, partial: bool) -> Self:
        require(self, "loss", "squared_error")
        resume = self._resumes(partial)
        rows = self._training_rows(X, resume)
        _truth.add_targets(rows, y)  # one target comes back without its axis, as in scikit-learn
        weights = _truth.row_weights(rows, sample_weight)
        settings = self._settings(rows, weights, partial) | {"target-scale": "none"}
        self._record(self._train(rows, settings, resume, partial=partial, weights=weights), rows, resume, partial)
        self.out_activation_ = "identity"
        return self
