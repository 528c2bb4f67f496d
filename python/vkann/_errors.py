"""The library's errors and notes, in Python's terms."""

import errno
import os
import sys
import warnings
from collections.abc import Hashable, Mapping
from types import FrameType
from typing import Any


class VkannWarning(UserWarning):
    """A note from the library, such as that a column was left out or that a setting has no effect."""


# The parameters that are not just the library's option with underscores for its hyphens.
PARAMETERS = {
    "Options.Allow": "allow",
    "Options.Categorical": "categorical",
    "Options.Columns": "columns",
    "Options.Compensate": "compensate",
    "Options.DataSet": "data_set",
    "Options.Ignore": "ignore",
    "Options.Missing": "missing",
    "Options.NoData": "nodata",
    "Options.Sample": "sample",
    "Options.Transforms": "transforms",
    "Options.Label": "y",
    "Options.Targets": "y",
    "Output.Replace": "force",
    "Plot.Columns": "columns",
    "Plot.View": "view",
    "TrainOptions.Resume": "further training",
    "TrainOptions.RowWeights": "sample_weight",
    "TrainOptions.Start": "init",
    "clusters": "n_clusters",
    "seed": "random_state",
    "transform": "transforms",
}


# The values that a parameter takes in another spelling than the library's option.
VALUES = {("Options.Sample", "-1"): "all", ("Output.Replace", "true"): "True"}


def spell(text: str, parameters: Mapping[str, str]) -> str:
    """Names each option in a message as Python code sets it. The library puts a zero before, between and after its name and value."""
    first, *rest = text.split("\0")
    for option, value, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        name = parameters.get(option) or PARAMETERS.get(option) or option.replace("-", "_")
        value = VALUES.get((option, value), value)
        if "." in name:
            first += f"the command's option for {name.split('.')[-1]}"
        elif value:
            first += f"{name}={value if value == 'True' or value.isupper() else repr(value)}"
        else:
            first += name
        first += following
    return first


def error_of(failure: Mapping[str, Any], parameters: Mapping[str, str]) -> Exception:
    text = spell(failure["text"], parameters)
    match failure["cause"]:
        case "file":  # OSError picks its subclass by the number, which on Windows is the fourth argument
            return OSError(failure["errno"], text, None, failure["errno"])
        case "exists":
            return OSError(errno.EEXIST, text)
        case "memory":
            return MemoryError(text)
        case "system":
            return RuntimeError(text)
    return ValueError(text)


def warn(text: str, category: type[Warning] = VkannWarning) -> None:
    """Points the warning at the line that called into this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, category, stacklevel=level)


def require(estimator: object, name: str, *allowed: object) -> None:
    """Refuses a value of a parameter that vkann cannot honour."""
    value = getattr(estimator, name)
    if not isinstance(value, Hashable) or value not in allowed:
        choices = " or ".join(map(repr, allowed))
        raise ValueError(f"vkann's {type(estimator).__name__} takes {name}={choices}, and not {value!r}")
