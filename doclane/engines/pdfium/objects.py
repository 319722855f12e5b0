"""A page's objects in the order in which they are painted, as arrays."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_void_p
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat

import numpy as np
import pypdfium2.raw as raw

from doclane.engines.pdfium import calls
from doclane.engines.pdfium.frame import (
    EVERYWHERE,
    IDENTITY,
    Matrix,
    concatenate,
    cut_to,
    transform_boxes,
    transform_each,
)
from doclane.engines.pdfium.native import Flags, Floats, Ints, read_fours, take_rows, unchecked
from doclane.engines.pdfium.paths import clip_box, fill_of, own_matrix

MAX_DEPTH = 16  # of forms within forms

_page_count = unchecked("FPDFPage_CountObjects")
_page_object = unchecked("FPDFPage_GetObject", ctypes.c_ssize_t)
_form_count = unchecked("FPDFFormObj_CountObjects")
_form_object = unchecked("FPDFFormObj_GetObject", ctypes.c_ssize_t)
_kind = unchecked("FPDFPageObj_GetType")
_clip = unchecked("FPDFPageObj_GetClipPath", ctypes.c_ssize_t)
_set_active = unchecked("FPDFPageObj_SetIsActive")


@dataclass(slots=True)
class Group:
    """The page, or a form on it."""

    matrix: Matrix  # to the page
    window: Floats  # what the clipping paths round it leave of the page
    is_in_layer: bool
    opacity: float = 1
    forms: tuple[c_void_p, ...] = ()  # from the outermost to itself


class PageObjects:
    """Text, paths, pictures and shadings, with those of forms in the forms' places."""

    def __init__(self, page: c_void_p) -> None:
        self.groups = [Group(IDENTITY, np.array(EVERYWHERE), False)]
        self._handles: list[c_void_p] = []
        addresses = list(map(_page_object, repeat(page), range(_page_count(page))))
        self.addresses, self.kinds, self.group_ids = np.concatenate(
            self._walk(addresses, 0), axis=1
        )

    def handles(self, rows: Ints) -> list[c_void_p]:
        return list(map(self._handles.__getitem__, rows.tolist()))

    def of_kind(self, kind: int) -> Ints:
        return np.flatnonzero(self.kinds == kind)

    @cached_property
    def graphics(self) -> tuple[Ints, Floats]:
        """All that is not text, and its bounds."""
        rows = (self.kinds != raw.FPDF_PAGEOBJ_TEXT).nonzero()[0]
        return rows, self.bounds(rows)

    def rows_of(self, addresses: Ints) -> Ints:
        order = self._by_address
        places = self.addresses[order].searchsorted(addresses)
        rows: Ints = order.take(places, mode="clip")
        return rows

    def texts_other_than(self, addresses: Ints) -> Ints:
        is_other = self.kinds == raw.FPDF_PAGEOBJ_TEXT
        rows = self.rows_of(addresses)
        is_other[rows[self.addresses[rows] == addresses]] = False
        return np.flatnonzero(is_other)

    def bounds(self, rows: Ints) -> Floats:
        return self._on_page(read_fours(calls.bounds, self.handles(rows)), rows)

    def windows_of_forms(self, rows: Ints) -> Floats:
        """The box that the forms round each object are clipped to."""
        return take_rows(np.array([group.window for group in self.groups]), self.group_ids[rows])

    def windows(self, rows: Ints) -> Floats:
        """The box that each object is clipped to."""
        windows = self.windows_of_forms(rows)
        clipped, boxes = _clip_boxes(self.handles(rows))
        if len(clipped):
            windows[clipped] = cut_to(windows[clipped], self._on_page(boxes, rows[clipped]))
        return windows

    def are_in_layers(self, rows: Ints) -> Flags:
        """Whether each is marked as optional content, which may be switched off."""
        inherited = np.array([group.is_in_layer for group in self.groups])[self.group_ids[rows]]
        in_layers: Flags = inherited | _are_in_layers(self.handles(rows))
        return in_layers

    @contextmanager
    def without(self, rows: Ints) -> Iterator[None]:
        """Meanwhile these objects are not drawn."""
        handles = self.handles(rows)
        list(map(_set_active, handles, repeat(0)))
        try:
            yield
        finally:
            list(map(_set_active, handles, repeat(1)))

    @cached_property
    def _by_address(self) -> Ints:
        return np.argsort(self.addresses)

    def _walk(self, addresses: list[int], depth: int) -> list[Ints]:
        group_id = len(self.groups) - 1
        handles = list(map(c_void_p, addresses))
        kinds = list(map(_kind, handles))
        table = np.array([addresses, kinds, [group_id] * len(kinds)], np.int64)
        parts, done = [], 0
        forms = (
            np.flatnonzero(table[1] == raw.FPDF_PAGEOBJ_FORM).tolist() if depth < MAX_DEPTH else []
        )
        for place in forms:
            form = handles[place]
            self._handles += handles[done:place]
            self.groups.append(_group(form, self.groups[group_id]))
            children = map(
                _form_object, repeat(form), map(ctypes.c_ulong, range(_form_count(form)))
            )
            parts += [table[:, done:place], *self._walk(list(children), depth + 1)]
            done = place + 1
        self._handles += handles[done:]
        return [*parts, table[:, done:]]

    def _on_page(self, boxes: Floats, rows: Ints) -> Floats:
        group_ids = self.group_ids[rows]
        if group_ids.any():
            matrices = np.array([group.matrix for group in self.groups])
            return transform_each(boxes, matrices[group_ids])
        return boxes


def _group(form: c_void_p, outer: Group) -> Group:
    window = outer.window
    if len(boxes := _clip_boxes([form])[1]):
        window = cut_to(window[None], transform_boxes(boxes, outer.matrix))[0]
    is_in_layer = outer.is_in_layer or bool(calls.mark_count(form) and _are_in_layers([form])[0])
    matrix = concatenate(own_matrix(form), outer.matrix)
    opacity = outer.opacity * fill_of(form)[3] / 255
    return Group(matrix, window, is_in_layer, opacity, (*outer.forms, form))


def _clip_boxes(objects: Sequence[c_void_p]) -> tuple[Ints, Floats]:
    """Which of the objects are clipped, and to what. PDFium drops most clips that cut nothing."""
    clips = list(map(c_void_p, map(_clip, objects)))
    counts = np.array(list(map(calls.clip_paths, clips)), np.int64)
    clipped = np.flatnonzero(counts > 0)
    chosen = [clips[index] for index in clipped.tolist()]
    # Objects share their paths, so a clip is known by the address of its last path's first point.
    keys = list(map(calls.clip_segment, chosen, (counts[clipped] - 1).tolist(), repeat(0)))
    boxes = {key: clip_box(clip) for key, clip in dict(zip(keys, chosen, strict=True)).items()}
    return clipped, np.array([boxes[key] for key in keys]).reshape(-1, 4)


def _are_in_layers(objects: Sequence[c_void_p]) -> Flags:
    counts = np.array(list(map(calls.mark_count, objects)), np.int64)
    found = np.zeros(len(objects), bool)
    for level in range(counts.max(initial=0)):
        marked = np.flatnonzero(counts > level).tolist()
        marks = list(
            map(calls.mark, map(objects.__getitem__, marked), repeat(ctypes.c_ulong(level)))
        )
        distinct = list(map(c_void_p, set(marks)))
        typed = compress(distinct, map(calls.mark_value_type, distinct, repeat(b"Type")))
        if layers := {mark.value for mark in typed if _is_layer(mark)}:
            found[marked] |= np.array([mark in layers for mark in marks])
    return found


def _is_layer(mark: c_void_p) -> bool:
    name, length = ctypes.create_string_buffer(8), ctypes.c_ulong()
    calls.mark_name(mark, name, ctypes.c_ulong(len(name)), ctypes.byref(length))
    return name.raw[: length.value] == "OC\0".encode("utf-16-le")
