"""Rows as the library takes them: a matrix, which is read in place, a table of typed columns, or the paths of FCS files."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from ._library import Array, path_of

Rows = dict[str, Any]

# A sparse matrix is made dense if that takes no more than this many values.
MOST_DENSIFIED = 2**28

# A longer frame is not turned into an array on the chance that it has only numbers.
MOST_PLAIN_ROWS = 100

# The library checks that values are finite as it reads them, which spares a pass.
ARRAY_CHECKS: dict[str, Any] = {"accept_sparse": True, "dtype": "numeric", "ensure_all_finite": False}


def is_frame(X: object) -> bool:
    """Imports neither library, since a program that has a frame has done so."""
    return any(isinstance(X, sys.modules[name].DataFrame) for name in ("pandas", "polars") if sys.modules.get(name))


def plain_values(X: Any, names: Array | None = None) -> Array | None:
    """Gives X as an array if it is sure to pass scikit-learn's checks, which take longer than answering a few rows does.

    Those of a model with names want a frame that has the same ones.
    """
    if names is not None:
        if not is_frame(X) or list(X.columns) != names.tolist() or len(X) > MOST_PLAIN_ROWS:
            return None
        X = X.to_numpy()
    elif type(X) is list and len(X) == 1:
        X = np.asarray(X)
    return X if type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in "fiu" else None


def unmasked(X: Any) -> Any:
    """Puts NaN in place of a masked array's masked values, which a conversion would take as data."""
    if not np.ma.isMaskedArray(X):
        return X
    return np.ma.filled(X.astype(np.result_type(X.dtype, np.float32)), np.nan) if np.ma.is_masked(X) else X.data


def matrix(X: Any, names: Iterable[str] | None = None) -> Rows:
    """Takes what scikit-learn's check_array gives."""
    if X.dtype.kind not in "fiub":
        raise ValueError(f"X has values of the type {X.dtype}: want numbers")
    dtype = np.float32 if X.dtype.itemsize <= (4 if X.dtype.kind == "f" else 2) else np.float64
    if not isinstance(X, np.ndarray):
        if X.shape[0] * X.shape[1] > MOST_DENSIFIED:
            raise ValueError(
                f"vkann makes sparse data dense, and {X.shape[0]} x {X.shape[1]} values pass its limit of {MOST_DENSIFIED}: "
                "reduce the columns first, as TruncatedSVD does, or give X.toarray()"
            )
        X = X.astype(dtype).toarray()
    transposed = dtype is np.float64 and X.flags.f_contiguous and not X.flags.c_contiguous  # as a frame's values are
    values = contiguous(X.T if transposed else X, dtype)
    return {"matrix": values, "transposed": transposed, "names": None if names is None else list(names)}


def checked_matrix(X: Any) -> Rows:
    values = plain_values(X)
    return matrix(check_array(unmasked(X), input_name="X", **ARRAY_CHECKS) if values is None else values)


def contiguous(values: Any, dtype: type[np.generic]) -> Array:
    """Copies only what Go cannot read in place."""
    array = np.asarray(values, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def cells(X: Any) -> Any:
    """Gives a frame as it is, and anything else as an array of two axes, which may hold text."""
    if is_frame(X):
        return X
    if sparse.issparse(X):
        return matrix(X.tocsr())["matrix"]
    X = unmasked(X) if hasattr(X, "dtype") else np.asarray(X, object)  # in which numbers stay numbers beside text
    return check_array(X, input_name="X", dtype=None, ensure_all_finite=False)


def table(X: Any, **options: Any) -> Rows:
    """Takes what cells gives. Each option is a field of the library's dataset.Options, with one value, several or None."""
    if isinstance(X, np.ndarray):
        names, columns = [], [_array_column(values) for values in X.T]
    elif hasattr(X, "iloc"):
        names, columns = list(X.columns), [_pandas_column(series) for _, series in X.items()]
    else:
        names, columns = X.columns, [_polars_column(series) for series in X.get_columns()]
    if any(isinstance(name, str) for name in names):  # a frame that was made from an array has only numbers
        for name, column in zip(names, columns, strict=True):
            column["name"] = str(name)
    return {"table": columns, "options": _given(options)}


def is_files(X: object) -> bool:
    """Is true of a path, and of a list or a tuple of some."""
    paths = X if isinstance(X, list | tuple) else [X]
    return len(paths) > 0 and all(isinstance(path, str | os.PathLike) for path in paths)


def files(X: Any, **options: Any) -> Rows:
    """Takes the paths of FCS files or their folders, and options as table does."""
    if not is_files(X):
        raise TypeError(f"want the path of an FCS file or of a folder, or a list of those, and not a {type(X).__name__}")
    return {"paths": [path_of(path) for path in listed(X)], "options": _given(options)}


def compensation(value: Any) -> Any:
    """Takes False for "no", as a caller may well write."""
    return {False: "no", True: "own"}[value] if isinstance(value, bool) else value


def _given(options: Mapping[str, Any]) -> list[dict[str, str]]:
    return [{"name": "Options." + field, "value": str(value)} for field, values in options.items() for value in listed(values)]


def declared_categories(X: Any) -> list[int]:
    """Lists the columns of a frame whose own type is categorical, even if their values look like numbers."""
    return [i for i, dtype in enumerate(X.dtypes if is_frame(X) else ()) if str(dtype).lower().startswith(("categor", "enum"))]


def columns_without_numbers(X: Any) -> list[Any]:
    """Names those of a frame. Booleans count as numbers."""
    if not is_frame(X):
        return []
    types = [str(dtype).lower() for dtype in X.dtypes]
    return [name for name, dtype in zip(X.columns, types, strict=True) if not re.match(r"float|u?int\d|bool|double", dtype)]


def listed(values: Any) -> list[Any]:
    """Takes None, one value or several."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _array_column(values: Array) -> Rows:
    if values.dtype.kind not in "fiu":
        return _coded(values.tolist())
    if values.dtype.kind != "f" and np.can_cast(values.dtype, np.int64):
        return {"values": contiguous(values, np.int64)}
    return {"values": contiguous(values, np.float32 if values.dtype.itemsize <= 4 else np.float64)}


def _pandas_column(series: Any) -> Rows:
    if series.dtype.kind in "fiu":
        is_nullable = not isinstance(series.dtype, np.dtype) and series.hasnans
        return _array_column(series.to_numpy(np.float64, na_value=np.nan) if is_nullable else series.to_numpy())
    try:
        codes, values = series.factorize()
    except (TypeError, NotImplementedError):  # cells such as lists, in a column that the model may well pass over
        return _coded(series)
    return {"values": contiguous(codes, np.int32), "texts": [str(value) for value in values]}


def _polars_column(series: Any) -> Rows:
    polars = sys.modules["polars"]
    if series.dtype.is_float() or series.dtype.is_integer():
        return _array_column(series.to_numpy())
    if series.dtype not in (polars.String, polars.Categorical, polars.Enum, polars.Boolean):
        return _coded(series.to_list())
    series = series.cast(polars.String)
    texts = series.drop_nulls().unique(maintain_order=True)
    codes = series.cast(polars.Enum(texts)).to_physical().cast(polars.Int32).fill_null(-1)
    return {"values": contiguous(codes.to_numpy(), np.int32), "texts": texts.to_list()}


def _coded(values: Iterable[object]) -> Rows:
    texts: dict[str, int] = {}
    codes = [-1 if _is_missing(value) else texts.setdefault(str(value), len(texts)) for value in values]
    return {"values": np.array(codes, np.int32), "texts": list(texts)}


def _is_missing(value: object) -> bool:
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")


def count(rows: Rows) -> int:
    if "matrix" in rows:
        return int(rows["matrix"].shape[rows["transposed"]])
    return len(rows["table"][0]["values"]) if rows["table"] else 0
