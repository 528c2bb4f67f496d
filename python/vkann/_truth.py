"""Labels, targets and weights, on their way to the library and back. A model file holds its labels as text."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._library import Array
from ._rows import Rows, contiguous, count, unmasked

# A leading zero makes a code, as in 007.
WHOLE = re.compile(r"-?(0|[1-9]\d{0,17})")
DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?")


def add_labels(rows: Rows, y: Any, known: Array | None = None) -> Array:
    """Gives the rows their labels, and returns the classes: those of y, and any that are known besides."""
    names, y = _names(y), _present(y)
    if y.ndim == 2 and y.shape[1] > 1:
        raise ValueError(f"y has the shape {y.shape}, and vkann's classifiers take one label for each row")
    y = column_or_1d(y, warn=True)
    _check_length(rows, y, "y")
    if y.dtype.kind in "fO":
        if y.dtype.kind == "O" and not all(isinstance(label, str) for label in set(y.tolist())):
            odd = next(row for row, label in enumerate(y) if not isinstance(label, str))
            raise ValueError(f"Unknown label type: row {odd + 1} of y is {y[odd]!r}, among labels that are not all text or all numbers")
        assert_all_finite(y, input_name="y")
    classes, codes = _unique(y)
    check_classification_targets(classes if len(classes) <= 20 else y)
    if known is not None:
        merged = joined(known, classes)
        classes, codes = merged, np.searchsorted(merged, classes)[codes]
    rows.update(labels=contiguous(codes, np.int32), classes=texts(classes), text_labels=classes.dtype.kind in "OU", truth_names=names)
    return classes


def joined(classes: Array, more: Array) -> Array:
    """Adds to some sorted classes those that are new. They keep their type, in which the model has spelled them."""
    sorts = {{"U": "O", "u": "i"}.get(labels.dtype.kind, labels.dtype.kind) for labels in (classes, more)}
    if (len(sorts) == 1 or "O" not in sorts) and np.isin(more, classes).all():
        return classes
    if len(sorts) > 1:
        raise ValueError(f"the new labels are such as {more[0]!r}, and the classes such as {classes[0]!r}")
    return np.union1d(classes, more)


def add_targets(rows: Rows, y: Any) -> bool:
    """Gives the rows their targets, and reports whether y has two axes."""
    names = _names(y)
    try:
        y = check_array(_present(y), ensure_2d=False, dtype=np.float64, input_name="y")
    except TypeError as error:
        raise ValueError(f"y must have a number for each row: {error}") from None
    _check_length(rows, y, "y")
    rows.update(targets=contiguous(y.reshape(len(y), -1).T, np.float64), truth_names=names)
    return bool(y.ndim == 2)


def row_weights(rows: Rows, sample_weight: Any) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.full(count(rows), sample_weight) if np.isscalar(sample_weight) else np.asarray(sample_weight)
    if weights.shape != (count(rows),):
        raise ValueError(f"sample_weight has the shape {weights.shape}: want one weight for each of {count(rows)} rows")
    return contiguous(weights, np.float64)


def texts(classes: Array) -> list[str]:
    return [str(label) for label in classes]


def typed(classes: Sequence[str], are_text: bool) -> Array:
    """Gives a model file's classes the type that a frame would have them in."""
    values: list[Any] = []
    if are_text:
        pass
    elif all(label.lower() in ("true", "false") for label in classes):
        values = [label.lower() == "true" for label in classes]
    elif all(map(WHOLE.fullmatch, classes)):
        values = [int(label) for label in classes]
    elif all(map(DECIMAL.fullmatch, classes)):
        values = [float(label) for label in classes]
    return np.array(values) if len(set(values)) == len(classes) else np.array(classes, object)


def _unique(y: Array) -> tuple[Array, Array]:
    """Is NumPy's unique with its inverse, but does not sort all the rows of Python's strings, which is slow."""
    if y.dtype.kind != "O":
        return np.unique(y, return_inverse=True)
    labels = y.tolist()
    codes = {label: code for code, label in enumerate(sorted(set(labels)))}
    return np.array(list(codes), object), np.fromiter(map(codes.get, labels), np.int32, len(labels))


def _present(y: Any) -> Array:
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    return np.asarray(unmasked(y))


def _names(y: Any) -> list[str] | None:
    """Those of a series or of a frame's columns, by which the command finds them in a file."""
    names: list[Any] = list(y.columns) if hasattr(y, "columns") else [getattr(y, "name", None)]
    return names if all(isinstance(name, str) and name for name in names) else None


def _check_length(rows: Rows, values: Array, name: str) -> None:
    if len(values) != count(rows):
        raise ValueError(f"Found input variables with inconsistent numbers of samples: X has {count(rows)}, and {name} has {len(values)}")
