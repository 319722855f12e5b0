"""Run a bounded number of calls at once, for work that mostly waits on a store or a model."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    threads: int = 8,
    report: Callable[[int, int], None] | None = None,
) -> list[Result]:
    """The results in order. `report` is told how many are done, and of how many.

    After an error, what has begun is finished and nothing more begins.
    """
    if len(items) < 2 and report is None:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(function, item) for item in items]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            if report:
                report(done, len(futures))
    finally:
        pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]
