"""Read a paged file in ranges, each of which can be kept, resumed or done by another worker."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from doclane.converters.base import InputFile
from doclane.converters.common.collector import collector_paused
from doclane.document import Document, Notice
from doclane.document.document import is_degraded
from doclane.progress import Step

Result = TypeVar("Result")

_PAGES = "pages.json"
MOST_QUICK_RANGES = 8


def read_pages(
    file: InputFile,
    document: Document,
    numbers: Sequence[int],
    read_page: Callable[[int, Document], Result],
    result_type: type[Result],
    pages_per_range: int,
    kind: str = "pages",
) -> Iterator[Result]:
    """Yield each page's result in order, and move its warnings and assets to `document`.

    `read_page` must depend on no other page. It warns and adds assets through the document that
    it is given. Results always pass through their stored form, so a split run and a whole one
    cannot differ. A range should take from a fraction of a second to a few seconds. `kind` keeps
    apart the checkpoints of two such runs over one file.
    """
    ranges = [numbers[i : i + pages_per_range] for i in range(0, len(numbers), pages_per_range)]
    if len(ranges) > MOST_QUICK_RANGES:
        file.progress.expect_slow()
    adapter = _adapter(result_type)  # type: ignore[arg-type]

    def read_range(index: int) -> Step:
        part = Document(document.source)
        results = []
        for done, number in enumerate(ranges[index], index * pages_per_range):
            file.progress.report("pages", done, len(numbers))
            with collector_paused():  # nearly all that a page makes is gone by its end
                results.append(read_page(number, part))
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as bundle:
            bundle.writestr(_PAGES, adapter.dump_json((results, part.warnings)))
            for path, data in part.assets.items():
                bundle.writestr(path, data)
        return Step(packed.getvalue(), keep=not is_degraded(part.warnings))

    options_key = file.options.conversion_key()
    keys = [f"{kind}/{options_key}/{pages[0]}-{pages[-1]}" for pages in ranges]
    done = 0
    for data in file.progress.share(keys, read_range):
        with zipfile.ZipFile(io.BytesIO(data)) as bundle, collector_paused():
            results, warnings = adapter.validate_json(bundle.read(_PAGES))
            for path in bundle.namelist()[1:]:
                document.assets[path] = bundle.read(path)
        document.warnings.extend(warnings)
        done += len(results)
        file.progress.report("pages", done, len(numbers))
        yield from results


@cache
def _adapter(result_type: Any) -> TypeAdapter[tuple[list[Any], list[Notice]]]:
    return TypeAdapter(tuple[list[result_type], list[Notice]])
