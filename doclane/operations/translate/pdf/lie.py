"""How the print of a scan lies on its page."""

from typing import NamedTuple

import numpy as np

from doclane.scan.bend import Bend


class Lie(NamedTuple):
    """Print is measured level and flat. It is bent, and then turned, to where it is on the page."""

    skew: float = 0  # degrees clockwise
    bend: Bend | None = None

    @property
    def steepest(self) -> float:
        """How far from level most of the print is, in degrees."""
        if not self.bend:
            return abs(self.skew)
        slope = np.percentile(abs(np.diff(self.bend.drops)), 80) / self.bend.cell
        return abs(self.skew) + float(np.degrees(np.arctan(slope)))


LEVEL = Lie()
