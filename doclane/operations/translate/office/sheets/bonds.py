"""From the uses of a workbook's formulas to the texts that they bind."""

import re
from collections.abc import Iterable, Iterator, Mapping

from doclane.operations.translate.office.sheets.areas import Cells, Place
from doclane.operations.translate.office.sheets.formulas import Formulas
from doclane.operations.translate.office.sheets.uses import Comparison, Flow, is_pattern

_MAY_BE_DATE = re.compile(r"(?=.*\d).{1,30}")


class _Reach:
    """The texts, in lower case, that some flows draw on, through any formula cells."""

    def __init__(self, sources: Mapping[Place, Flow]) -> None:
        self.texts: set[str] = set()
        self.places: set[Place] = set()
        self._sources = sources
        self._unseen = Cells((place, place) for place in sources)

    def add(self, *flows: Flow) -> None:
        waiting = list(flows)
        while waiting:
            flow = waiting.pop()
            self.texts.update(text.lower() for text in flow.texts)
            for area in flow.areas:
                self.places.update(places := self._unseen.take(area))
                waiting += (self._sources[place] for place in places)


class Bonds:
    """`fixed` texts must stay as they are. `compared` ones must stay equal, or unequal."""

    def __init__(self, formulas: Formulas, typed: Mapping[Place, str]) -> None:
        uses, results = formulas.uses, formulas.results
        self._sources = {place: Flow((text,)) for place, text in typed.items()} | results
        self._all = Cells(self._sources.items())
        self.fixed, self.compared = _Reach(self._sources), _Reach(self._sources)
        self._searched = sorted(uses.searched)
        self._built = self._spread(p for p, flow in results.items() if flow.is_built)
        self._worded = self._spread(p for p, f in self._sources.items() if f.texts or f.is_built)
        self._patterns = self._spread(
            p for p, text in typed.items() if is_pattern(text.rstrip("?"))
        )
        self.fixed.add(*uses.read)
        calculated = _Reach(self._sources)
        calculated.add(*uses.calculated)
        self.fixed.texts.update(filter(_MAY_BE_DATE.fullmatch, calculated.texts))
        for comparison in uses.compared:
            if self._has_text(comparison.key) and self._has_text(comparison.among):
                reach = self.fixed if self._reads_letters(comparison) else self.compared
                reach.add(comparison.key, comparison.among)
        for sought, flow in self._searched:
            if self._is_built(flow):
                self.fixed.add(Flow((sought,)), flow)
        if "INDIRECT" in uses.functions:  # any choice of a list may be the name of the next list
            self.fixed.texts.update(formulas.names)

    def searches(self) -> Iterator[tuple[str, set[str]]]:
        """Each text that a formula looks for, with those that it looks in."""
        for sought, flow in self._searched:
            seen, waiting = {flow}, [flow]
            while waiting:
                found = {f for area in waiting.pop().areas for f in self._all.within(area)} - seen
                seen |= found
                waiting += found
            yield sought, {text for flow in seen for text in flow.texts}

    def _spread(self, places: Iterable[Place]) -> Cells[None]:
        """These cells, and the formula cells that may pass their text on."""
        cells = Cells((place, None) for place in places)
        waiting = {place: flow for place, flow in self._sources.items() if flow.areas}
        count = 0
        while count != len(waiting):
            count = len(waiting)
            # In each direction by turns, so that a text handed along a column takes one round.
            waiting = dict(reversed(waiting.items()))
            for place, flow in list(waiting.items()):
                if _is_in(cells, flow):
                    cells.add(place, None)
                    del waiting[place]
        return cells

    def _has_text(self, flow: Flow) -> bool:
        return bool(flow.texts) or flow.is_built or self._worded.any_in(flow.areas)

    def _is_built(self, flow: Flow) -> bool:
        return flow.is_built or _is_in(self._built, flow)

    def _reads_letters(self, comparison: Comparison) -> bool:
        key = comparison.key
        has_wildcards = any(map(is_pattern, key.texts)) or _is_in(self._patterns, key)
        return (
            comparison.by_order
            or (comparison.takes_wildcards and has_wildcards)
            or self._is_built(key)
            or self._is_built(comparison.among)
        )


def _is_in(cells: Cells[None], flow: Flow) -> bool:
    """What INDIRECT gives may be anywhere, and is taken for an ordinary cell."""
    return cells.any_in(area for area in flow.areas if area.sheet)
