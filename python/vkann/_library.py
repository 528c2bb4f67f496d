"""Calls into the Go library. Its package door, under cmd/libvkann, defines the requests and the replies."""

import atexit
import ctypes
import itertools
import json
import os
import sys
import threading
import weakref
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import error_of, spell, warn
from ._progress import Progress

VERSION = "0.1.0"

Array = NDArray[Any]

# Python sees Ctrl-C only between two waits.
WAIT_MILLISECONDS = 100

_numbers = itertools.count(1)
_loading = threading.Lock()
_library: ctypes.CDLL | None = None
_loaded_in: int | None = None  # a process ID
# The requests that Go may still be reading, by their calls' numbers. This keeps their arrays and models alive, whatever becomes of a caller.
_running: dict[int, Mapping[str, Any]] = {}


class Handle:
    """The number of a model in the Go library, which is released along with this object."""

    def __init__(self) -> None:
        self.number = next(_numbers)
        weakref.finalize(self, _release, self.number).atexit = False  # type: ignore[misc]


def call(operation: str, parameters: Mapping[str, str] | None = None, progress: Progress | None = None, **request: Any) -> dict[str, Any]:
    """Runs an operation beside this thread, without the GIL. Parameters names the library's options for the messages."""
    library, number, reply = _load(), next(_numbers), None
    text = _encode({"operation": operation, **request}).encode()
    _running[number] = request
    try:
        library.vkann_start(number, text, len(text))
        while "progress" in (latest := _decode(library.vkann_wait(number, WAIT_MILLISECONDS).decode())):
            if progress:
                progress.show(latest["progress"])
        reply = latest
    finally:
        if reply is None:  # Ctrl-C need not wait for a step that cannot be cut short, such as building a tree
            threading.Thread(target=_end, args=(library, number), daemon=False).start()
        else:
            _end(library, number)
        if progress:
            progress.clear()
    for note in reply.get("notes", ()):
        if note["warning"]:
            warn(spell(note["text"], parameters or {}))
        elif progress and progress.verbose:
            print(spell(note["text"], parameters or {}))
    if "failure" in reply:
        raise error_of(reply["failure"], parameters or {})
    return reply["result"] or {}


def devices() -> list[str]:
    """Lists what can compute here. The first word of each line is a value for `device`."""
    return list(call("devices")["devices"])


def path_of(path: str | os.PathLike[str]) -> Array:
    """Gives a path as the library takes it."""
    return np.frombuffer(os.fsencode(path), np.uint8)


def _end(library: ctypes.CDLL, number: int) -> None:
    library.vkann_end(number)
    del _running[number]


def _release(model: int) -> None:
    if _library is not None and _loaded_in == os.getpid():
        call("release", model=model)


def _close() -> None:
    if _loaded_in == os.getpid():
        call("close")


def _load() -> ctypes.CDLL:
    """Loads the library on first use, so that a program that only imports the package can still fork."""
    global _library, _loaded_in
    if _loaded_in not in (None, os.getpid()):
        raise RuntimeError(
            "vkann cannot run in a process that was forked after vkann had been used, since its threads did not come along. "
            "Start workers with multiprocessing.get_context('spawn'), or with joblib's default back end."
        )
    if _library is not None:
        return _library
    _loaded_in = os.getpid()  # before the lock, which a child could inherit while it is held
    with _loading:
        if _library is None:
            suffix = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
            library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libvkann" + suffix))
            library.vkann_start.argtypes, library.vkann_start.restype = (ctypes.c_int64, ctypes.c_char_p, ctypes.c_int64), None
            library.vkann_wait.argtypes, library.vkann_wait.restype = (ctypes.c_int64, ctypes.c_int64), ctypes.c_char_p
            library.vkann_end.argtypes, library.vkann_end.restype = (ctypes.c_int64,), None
            atexit.register(_close)
            _library = library
    return _library


def _describe(value: object) -> object:
    """Gives the library a model by its number, and an array by its address."""
    if isinstance(value, Handle):
        return value.number
    if isinstance(value, np.ndarray) and value.flags.c_contiguous and value.flags.aligned and value.dtype.isnative:
        return {"address": value.ctypes.data, "type": value.dtype.str[1:], "shape": value.shape}
    raise TypeError(f"vkann cannot take {value!r}")


def _copy_array(fields: dict[str, Any]) -> Any:
    """Copies an array of a reply out of Go's memory."""
    if fields.keys() != {"address", "type", "shape"}:
        return fields
    interface = {"version": 3, "data": (fields["address"], True), "typestr": "=" + fields["type"], "shape": tuple(fields["shape"])}
    return np.array(SimpleNamespace(__array_interface__=interface))


_encode = json.JSONEncoder(default=_describe).encode
_decode = json.JSONDecoder(object_hook=_copy_array).decode
