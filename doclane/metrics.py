"""Prometheus metrics. None is labelled by tenant, so none tells one tenant of another."""

from dataclasses import asdict

from prometheus_client import Counter, Gauge, Histogram

from doclane.usage import Usage

_SECONDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 3.2, 10, 30, 120, 600, 3600)

LANE_SECONDS = Histogram(
    "doclane_lane_seconds",
    "Sync: from a request's last byte to its answer. Async: from acceptance to the final state.",
    ["lane"],
    buckets=_SECONDS,
)
PROMOTIONS = Counter("doclane_promotions", "Sync requests answered with 202.")
JOBS = Counter("doclane_jobs", "Runs that reached a final state.", ["state"])
FAILURES = Counter("doclane_failures", "Failed runs.", ["code"])
CALLBACK_TRIES = Counter("doclane_callback_tries", "Callback requests.", ["outcome"])
USAGE = Counter("doclane_usage", "The sum of the jobs' usage.", ["unit"])
QUEUE_DEPTH = Gauge("doclane_queue_depth", "Pending jobs in the whole store.", ["queue"])
RUNNING = Gauge("doclane_running_jobs", "Running jobs in the whole store.")
OLDEST_OPEN = Gauge("doclane_oldest_open_job_seconds", "Age of the oldest unfinished job.")
CALLBACK_BACKLOG = Gauge("doclane_callback_backlog", "Final jobs whose callback is undelivered.")


def count_usage(usage: Usage) -> None:
    for unit, amount in asdict(usage).items():
        USAGE.labels(unit).inc(max(amount, 0))
