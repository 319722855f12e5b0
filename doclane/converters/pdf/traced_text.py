"""Find the paths that only trace the text before them, as cairo draws bold in a font with none.

They would be taken for drawings that hold that text, and their level strokes for strikes.
"""

import numpy as np
import pypdfium2.raw as raw

from doclane.engines.pdfium.native import Flags, Floats, Ints
from doclane.engines.pdfium.objects import PageObjects
from doclane.engines.pdfium.paths import mode_of, outlines_of

# In points.
SAME_EDGE = 0.75
LONGEST_MITRE = 6.0  # by which a path's stated bounds may pass its points


def trace_text(objects: PageObjects, rows: Ints, bounds: Floats) -> Flags:
    """For each of the `rows`, which are no text and have these `bounds`."""
    found = np.zeros(len(rows), bool)
    follows = (objects.kinds[rows - 1] == raw.FPDF_PAGEOBJ_TEXT) & (rows > 0)
    places = np.flatnonzero(follows & (objects.kinds[rows] == raw.FPDF_PAGEOBJ_PATH))
    if not len(places):
        return found
    texts = objects.bounds(rows[places] - 1)
    margins = (bounds[places] - texts) * (-1, -1, 1, 1)
    is_close = (margins.min(axis=1) > -SAME_EDGE) & (margins[:, ::2].max(axis=1) < LONGEST_MITRE)
    for place, text in zip(places[is_close].tolist(), texts[is_close], strict=True):
        (path,) = objects.handles(rows[place : place + 1])
        if not mode_of(path).filled:
            matrix = objects.groups[objects.group_ids[rows[place]]].matrix
            if points := [point for each in outlines_of(path, matrix) or () for point in each]:
                edges = np.concatenate([np.min(points, axis=0), np.max(points, axis=0)])
                found[place] = np.abs(edges - text).max() < SAME_EDGE
    return found
