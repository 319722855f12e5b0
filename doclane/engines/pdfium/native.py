"""PDFium's per-character and per-object functions, called without pypdfium2's checks.

A page needs thousands of these calls, and converting their arguments costs more than their work.
Here they are driven by `map` straight into arrays. Handles are passed as `c_void_p`.

The arrays lie in memory column by column, since numpy is slow along rows as short as a box.
"""

import ctypes
import threading
from collections import deque
from collections.abc import Callable, Sequence
from ctypes import c_void_p
from itertools import repeat
from typing import Any, TypeVar, cast

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Point = tuple[float, float]
Array = TypeVar("Array", bound=NDArray[Any])

LOCK = threading.RLock()
"""PDFium is not thread-safe, and neither is the buffer below."""

_SLOTS = 4096
_SLOT_FLOATS = 6  # a matrix, the largest structure that is read
_buffer = (ctypes.c_float * (_SLOTS * _SLOT_FLOATS))()
_slots = np.ctypeslib.as_array(_buffer).reshape(_SLOTS, _SLOT_FLOATS)
_fields = [
    [ctypes.byref(_buffer, 4 * (slot * _SLOT_FLOATS + field)) for slot in range(_SLOTS)]
    for field in range(4)
]
_DOUBLE_SLOTS = 512
_doubles = np.ctypeslib.as_array(_buffer).view(np.float64)[: 4 * _DOUBLE_SLOTS].reshape(-1, 4)
_double_fields = [
    [ctypes.byref(_buffer, 8 * (4 * slot + field)) for slot in range(_DOUBLE_SLOTS)]
    for field in range(4)
]


def unchecked(name: str, result: Any = ctypes.c_int) -> Callable[..., Any]:
    address = ctypes.cast(getattr(raw, name), c_void_p).value
    assert address
    return ctypes.PYFUNCTYPE(result)(address)


def handle_of(wrapper: Any) -> c_void_p:
    return ctypes.cast(wrapper.raw, c_void_p)


def take_rows(array: Array, rows: Ints) -> Array:
    """As `array[rows]`, but quicker, and still column by column."""
    return cast(Array, array.T.take(rows, axis=-1).T)


def read_structs(
    function: Callable[..., Any], owner: c_void_p, indices: Sequence[int], floats: int
) -> Floats:
    """Call `function(owner, index, &struct)` for each index, where a struct is some floats."""
    result = np.empty((len(indices), floats), order="F")
    for start in range(0, len(indices), _SLOTS):
        part = indices[start : start + _SLOTS]
        _slots[: len(part)] = 0
        deque(map(function, repeat(owner), part, _fields[0]), 0)
        result[start : start + len(part)] = _slots[: len(part), :floats]
    return result


def read_fours(
    function: Callable[..., Any], objects: Sequence[c_void_p], kind: Any = np.float32
) -> Floats:
    """Call `function(object, &a, &b, &c, &d)` for each object: its bounds, or its colour."""
    result = np.empty((len(objects), 4), order="F")
    for start in range(0, len(objects), _SLOTS):
        part = objects[start : start + _SLOTS]
        _slots[: len(part)] = 0
        deque(map(function, part, *_fields), 0)
        result[start : start + len(part)] = _slots[: len(part)].view(kind)[:, :4]
    return result


def read_points(function: Callable[..., Any], objects: Sequence[c_void_p]) -> list[Point]:
    """Call `function(object, &x, &y)` for each of a few objects, too few for an array to pay."""
    deque(map(function, objects, _fields[0], _fields[1]), 0)
    end = _SLOT_FLOATS * len(objects)
    return list(zip(_buffer[0:end:_SLOT_FLOATS], _buffer[1:end:_SLOT_FLOATS], strict=True))


def read_doubles(function: Callable[..., Any], owner: c_void_p, indices: Sequence[int]) -> Floats:
    """Call `function(owner, index, &a, &b, &c, &d)` for each index."""
    result = np.empty((len(indices), 4), order="F")
    for start in range(0, len(indices), _DOUBLE_SLOTS):
        part = indices[start : start + _DOUBLE_SLOTS]
        _doubles[: len(part)] = 0
        deque(map(function, repeat(owner), part, *_double_fields), 0)
        result[start : start + len(part)] = _doubles[: len(part)]
    return result
