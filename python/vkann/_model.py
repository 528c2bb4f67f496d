"""A trained model of any kind."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import _rows, _truth
from ._display import Page, Picture
from ._library import VERSION, Array, Handle, call, path_of
from ._rows import Rows


class Model:
    """What `load` returns, and what a fitted estimator has as `model_`. It never changes, and threads may share it.

    Its methods take an array, or a pandas or Polars frame. A frame is read as the command reads a file: columns are matched by name,
    and the model's categories, transforms and rule for missing values apply. They also take the path of an FCS file or of a folder
    of them, or a list of paths. Those are read a batch at a time, and compensated as the model's were.

    Attributes
    ----------
    device : str
        Where it computes: "auto", "vulkan", "vulkan:N" or "cpu".
    missing, nodata, allow, compensate
        As in `load`.
    """

    def __init__(self, description: Mapping[str, Any], source: Handle | Array, device: str) -> None:
        """Is not for users. The source is a model that the library holds, or else the contents of its file."""
        self._description, self._source, self.device = description, source, device
        self.missing: str | None = None
        self.nodata: Any = None
        self.allow: Any = None
        self.compensate: Any = None

    @property
    def kind(self) -> str:
        """The command's name for it, such as "som" or "mlp"."""
        return str(self._description["kind"])

    @property
    def columns(self) -> list[str]:
        """The columns that it reads, in the order in which an array must have them."""
        return list(self._description["columns"])

    @property
    def features(self) -> list[str]:
        """The columns of its weights. A categorical column has one for each category."""
        return list(self._description["features"])

    @property
    def targets(self) -> list[str]:
        """What a regression predicts."""
        return list(self._description["targets"] or ())

    @cached_property
    def classes_(self) -> Array:
        """The labels, in the order of `predict_proba`'s columns. Numbers and booleans have those types."""
        return _truth.typed(self._description["classes"] or (), self._description["text_labels"])

    def predict(self, X: Any) -> Array:
        """Gives each row's label, values or cluster; failing those, its log density, its unit on a map, or its nearest stored row.

        A row that the model's rule skips gets None, NaN or -1.
        """
        answer = self._description["answer"]
        values = self._predict(self._rows_of(X), answer)[answer]
        if answer == "classes":
            return labels_of(self.classes_, values)
        return values[:, 0] if answer == "values" and values.shape[1] == 1 else values

    def predict_proba(self, X: Any) -> Array:
        """Gives each row a probability for each of `classes_`."""
        fields = self._predict(self._rows_of(X), "probabilities")
        if not fields:
            raise ValueError(f"{self!r} gives no probabilities")
        return fields["probabilities"]

    def classify(self, X: Any) -> dict[str, Array]:
        """Gives all that the model says of each row, such as "labels", "clusters", "scores" and "anomalies"."""
        fields = self._predict(self._rows_of(X))
        if "classes" in fields:
            fields["labels"] = labels_of(self.classes_, fields.pop("classes"))
        return fields

    def evaluate(self, X: Any, y: Any = None) -> dict[str, Any]:
        """Gives the measures of `vkann eval --json`. Without y, a frame may have the model's column of labels or targets."""
        return dict(self._call("evaluate", rows=self._rows_of(X, y))["measures"])

    def plot(self, view: str | None = None, X: Any = None, y: Any = None, *, columns: Any = None, format: str = "png") -> Picture:
        """Draws a view of `vkann plot`, such as "umatrix", "tree", "medians" or "confusion", as "png" or "svg".

        Some views show what the model does with X and y. Columns chooses component planes, trees or targets by name.
        """
        if not isinstance(view, str | None):
            raise TypeError("plot takes the name of a view first, and then any rows: give plot(X=...) for the default view")
        chosen = _rows.listed(columns) or None
        if chosen and not all(isinstance(name, str) for name in chosen):
            raise ValueError(f"columns={columns!r}: want names, such as {self.features[0]!r}")
        result = self._call("plot", rows=self._rows_of(X, y), view=view, columns=chosen, format=format)
        return Picture(result["bytes"].tobytes(), format)

    def report(self, X: Any = None, y: Any = None, *, title: str | None = None) -> Page:
        """Writes the page of `vkann report` on the model, and on any rows. They are taken as by `evaluate`."""
        result = self._call("report", rows=self._rows_of(X, y), title=title, version=VERSION)
        return Page(result["bytes"].tobytes().decode())

    def summarize(self, X: Any, by: str | None = "file") -> dict[str, Array]:
        """Gives the columns of `vkann summarize` for FCS files, for pandas.DataFrame or polars.DataFrame.

        There is a row for each cluster within each file, or within each value of the channel `by`, or in all with None.
        """
        table = self._call("summarize", rows=self._files_of(X), by=by)
        distinct, places = np.unique(table["clusters"], return_inverse=True)
        clusters = _truth.typed(distinct.tolist(), self._description["text_labels"])[places]
        counts, *numbers = table["numbers"].reshape(len(clusters), -1).T
        groups = [np.array(table["groups"])] if by else []
        return dict(zip(table["header"], [*groups, clusters, counts.astype(np.int64), *numbers], strict=True))

    def write_fcs(self, X: Any, folder: str | os.PathLike[str], *, force: bool = False) -> list[Path]:
        """Writes FCS files again in a folder, with channels such as unit and cluster, and gives their paths.

        With force it replaces files that are there, but never an input.
        """
        written = self._call("write_fcs", rows=self._files_of(X), path=path_of(folder), force=bool(force))
        return [Path(os.fsdecode(path.tobytes())) for path in written["paths"]]

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the model file that the command and `load` open. Without force, it replaces only another model."""
        self._call("save", path=path_of(path), force=bool(force))

    def __repr__(self) -> str:
        return f"<vkann {self.kind} model: {self._description['summary']}>"

    def __getstate__(self) -> dict[str, Any]:
        source = self._source
        return {**vars(self), "_source": call("bytes", model=source)["bytes"] if isinstance(source, Handle) else source}

    @property
    def _handle(self) -> Handle:
        # An unpickled model is loaded on first use. If unpickling failed in a forked worker, its pool would wait for ever.
        source = self._source
        if not isinstance(source, Handle):
            contents, source = source, Handle()
            call("load", new=source, bytes=contents)
            self._source = source
        return source

    def _call(self, operation: str, **request: Any) -> dict[str, Any]:
        return call(operation, model=self._handle, device=str(self.device), **request)

    def _files_of(self, X: Any) -> Rows:
        return _rows.files(X, Missing=self.missing, NoData=self.nodata, Allow=self.allow, Compensate=_rows.compensation(self.compensate))

    def _rows_of(self, X: Any, y: Any = None) -> Rows | None:
        if X is None:
            return None
        if _rows.is_files(X):
            if y is not None:
                raise ValueError("y goes with an array or a frame, and not with files")
            return self._files_of(X)
        if _rows.is_frame(X) or self._description["needs_table"] or self.missing or self.nodata is not None:
            rows = _rows.table(_rows.cells(X), Missing=self.missing, NoData=self.nodata, Allow=self.allow)
        else:
            rows = _rows.checked_matrix(X)
        if y is not None and self.targets:
            _truth.add_targets(rows, y)
        elif y is not None:
            _truth.add_labels(rows, y)
        return rows

    def _predict(self, rows: Rows | None, *wanted: str) -> dict[str, Array]:
        """Gives the wanted fields of the library's prediction, or all that it has."""
        if rows is None:
            raise ValueError("X is None: want an array, a frame or FCS files")
        return fields_of(self._call("predict", rows=rows, fields=wanted or None), rows)


def load(
    path: str | os.PathLike[str],
    *,
    device: str = "auto",
    missing: str | None = None,
    nodata: Any = None,
    allow: Any = None,
    compensate: Any = None,
) -> Model:
    """Opens a model file of any kind, from the command, from Go or from an estimator's `save`.

    Parameters
    ----------
    device : str
        "auto", "vulkan", "vulkan:N" or "cpu".
    missing : {"error", "skip", "mean", "keep"}, optional
        What to do about a missing value. The default is what training did.
    nodata : a value or a list, optional
        More numbers or texts that stand for a missing value.
    allow : a name or a list, optional
        The checks on a frame to turn off, from docs/checks.md.
    compensate : "own", "no" or a path, optional
        How to undo the spillover of FCS files. The default is what training did.
    """
    handle = Handle()
    model = Model(call("load", new=handle, path=path_of(path))["model"], handle, device)
    model.missing, model.nodata, model.allow, model.compensate = missing, nodata, allow, compensate
    return model


def fields_of(prediction: Mapping[str, Any], rows: Rows) -> dict[str, Array]:
    """Gives the fields of the library's prediction an entry for every row, skipped or not."""
    fields: dict[str, Array] = prediction["fields"]
    if "values" in fields:
        fields["values"] = fields["values"].T
    if "probabilities" in fields:  # scikit-learn's measures want them to add up to 1 in float64
        shares = fields["probabilities"] = fields["probabilities"].astype(np.float64)
        shares /= (shares @ np.ones(shares.shape[1]))[:, None]
    if "rows" in prediction:
        count = prediction.get("count") or _rows.count(rows)
        return {name: _with_skipped(values, prediction["rows"], count) for name, values in fields.items()}
    return fields


def labels_of(classes: Array, indices: Array) -> Array:
    """Looks each index up. The index -1 gives None."""
    labels = classes[indices]
    if indices.min() < 0:
        labels = labels.astype(object)
        labels[indices < 0] = None
    return labels


def _with_skipped(values: Array, kept: Array, rows: int) -> Array:
    blank = {"f": np.nan, "i": -1, "b": False}[values.dtype.kind]
    padded = np.full((rows, *values.shape[1:]), blank, values.dtype)
    padded[kept] = values
    return padded
