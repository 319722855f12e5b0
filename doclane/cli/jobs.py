"""`doclane jobs`: list, show, cancel, retry and erase a running service's jobs."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from doclane.cli.bars import Bars
from doclane.cli.flags import positive
from doclane.client import Client, ClientError, Job
from doclane.client.clients import DEFAULT_URL
from doclane.client.models import State
from doclane.errors import DoclaneError
from doclane.parallel import parallel_map

RETRY_SECONDS = 1  # a person would rather hear at once that the service is down
FILTERS = ("state", "operation", "error", "since", "metadata", "batch")
EXAMPLES = """examples:
  doclane jobs list --state failed
  doclane jobs show doc-42 --wait       follow it to its end; exit with 1 unless it succeeds
  doclane jobs cancel doc-42 doc-43
  doclane jobs retry doc-42 --url https://doclane.example
  doclane jobs retry --error engine_unavailable --since 2025-06-01
  doclane jobs erase --metadata customer=42
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    _add_common(parser, None)

    def add_action(name: str, summary: str) -> argparse.ArgumentParser:
        action = actions.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=EXAMPLES,
            formatter_class=parser.formatter_class,
        )
        _add_common(action, argparse.SUPPRESS)  # so that they may come before or after the action
        return action

    listing = add_action("list", "List jobs, newest first.")
    _add_filters(listing)
    listing.add_argument("--limit", metavar="N", type=positive, default=50, help="default: 50")
    showing = add_action("show", "Show one job.")
    showing.add_argument("id", metavar="ID")
    showing.add_argument("--wait", action="store_true", help="until it is final")
    add_action("cancel", "Stop pending or running jobs.").add_argument(
        "ids", metavar="ID", nargs="+"
    )
    retrying = add_action(
        "retry", "Run failed or canceled jobs again, or resend given-up callbacks."
    )
    retrying.add_argument("--password", help="of their files; a final job has dropped its own")
    erasing = add_action("erase", "Delete final jobs, with every file that they wrote.")
    for action in (retrying, erasing):
        action.add_argument("ids", metavar="ID", nargs="*", help="or all that match the filters")
        _add_filters(action)


def _add_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--state", choices=get_args(State))
    parser.add_argument("--operation", metavar="NAME")
    parser.add_argument("--error", metavar="CODE", help="failed with this code")
    parser.add_argument(
        "--since", metavar="TIME", type=_moment, help="made then or later, as in 2025-06-01T08:00"
    )
    parser.add_argument("--batch", metavar="ID")
    parser.add_argument("--metadata", metavar="KEY=VALUE", type=_pair, action="append")


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError("give a time such as 2025-06-01T08:00") from None


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("give KEY=VALUE")
    return key, value


def _add_common(parser: argparse.ArgumentParser, default: str | None) -> None:
    parser.add_argument("--url", default=default, help=f"default: DOCLANE_URL, or {DEFAULT_URL}")
    parser.add_argument(
        "--api-key", metavar="KEY", default=default, help="default: DOCLANE_API_KEY"
    )
    parser.add_argument("--json", action="store_true", default=default, help="a job a line")


def run(arguments: argparse.Namespace) -> int:
    with Client(arguments.url, arguments.api_key, retry_seconds=RETRY_SECONDS) as client:
        if arguments.action == "show":
            job = _follow(client, arguments.id) if arguments.wait else client.job(arguments.id)
            print(_as_json(job) if arguments.json else _table(list(_details(job))))
            return int(arguments.wait and job.state != "succeeded")
        if arguments.action == "list":
            _print_jobs(client.jobs(limit=arguments.limit, **_filters(arguments)), arguments.json)
            return 0
        ids = _chosen(client, arguments)
        outcomes = parallel_map(lambda id: _act(client, arguments, id), ids)
        if jobs := [job for job in outcomes if isinstance(job, Job)]:
            _print_jobs(jobs, arguments.json)
        return int(any(isinstance(outcome, ClientError) for outcome in outcomes))


def _filters(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(arguments, name, None) for name in FILTERS}
    # An unset shell variable, or a pair that another replaces, would widen what is erased.
    if blank := [name for name, value in given.items() if value == ""]:
        raise DoclaneError("invalid_task", f"--{blank[0]} is empty. Give it a value.")
    pairs = set(given["metadata"] or ())
    given["metadata"] = dict(pairs)
    if len(dict(pairs)) < len(pairs):
        raise DoclaneError("invalid_task", "--metadata has two values for one key. Give one.")
    return {name: value for name, value in given.items() if value}


def _chosen(client: Client, arguments: argparse.Namespace) -> list[str]:
    filters = _filters(arguments)
    if bool(filters) == bool(arguments.ids):
        raise DoclaneError("invalid_task", "Give either ids, or filters such as --state failed.")
    if arguments.ids:
        return list(dict.fromkeys(arguments.ids))
    matching = client.jobs(limit=None, **filters)
    ids = [job.id for job in matching if arguments.action == "erase" or _can_retry(job)]
    if not ids:
        print(f"doclane: there is no such job to {arguments.action}.", file=sys.stderr)
    return ids


def _can_retry(job: Job) -> bool:
    gave_up = job.callback is not None and job.callback.state == "failed"
    return job.state in ("failed", "canceled") or gave_up


def _act(client: Client, arguments: argparse.Namespace, id: str) -> Job | ClientError | None:
    try:
        if arguments.action == "cancel":
            return client.cancel(id)
        if arguments.action == "retry":
            return client.retry(id, password=arguments.password)
        return _erase(client, id)
    except ClientError as error:
        sys.stderr.write(f"doclane: {error}\n")
        return error


def _erase(client: Client, id: str) -> Job | None:
    """None for a job whose deletion had begun, which is not shown though its files may remain."""
    job = None
    try:
        job = client.job(id)
    except ClientError as error:
        if error.code != "not_found":
            raise
    client.delete(id, erase=True)
    return job


def _follow(client: Client, id: str) -> Job:
    bars = Bars(1)

    def report(job: Job) -> None:
        bars.report(Path(id), job.progress.stage, job.progress.done, job.progress.total)

    try:
        return client.wait(id, on_progress=report)
    except ClientError as error:
        if error.job is None:
            raise
        return error.job
    finally:
        bars.finish(Path(id))


def _print_jobs(jobs: list[Job], as_json: bool) -> None:
    if as_json:
        sys.stdout.writelines(f"{_as_json(job)}\n" for job in jobs)
        return
    rows = [("ID", "STATE", "OPERATION", "CREATED", "ATTEMPTS", "CALLBACK", "ERROR", "SOURCE")]
    rows += [
        (
            job.id,
            job.state,
            job.operation,
            _local(job.created_at),
            str(job.attempts),
            job.callback.state if job.callback else "-",
            job.error.code if job.error else "-",
            job.source,
        )
        for job in jobs
    ]
    print(_table(rows))


def _details(job: Job) -> Iterator[tuple[str, str]]:
    for name in ("id", "state", "operation", "source", "destination", "run", "attempts"):
        yield name, str(getattr(job, name))
    if job.batch:
        yield "batch", job.batch
    if not job.is_final:
        yield "progress", f"{job.progress.stage} {job.progress.done}/{job.progress.total}"
    for name in ("created", "started", "finished"):
        if moment := getattr(job, f"{name}_at"):
            yield name, _local(moment)
    for name in ("options", "metadata"):
        if value := getattr(job, name):
            yield name, json.dumps(value, ensure_ascii=False)
    if job.callback:
        yield "callback", f"{job.callback.state}, tries: {job.callback.attempts}"
    if job.error:
        yield "error", f"{job.error.code}: {job.error.message}"
    for earlier in job.earlier_errors:
        yield f"run {earlier.run}", f"{earlier.code}: {earlier.message}"
    if used := [f"{name} {amount:g}" for name, amount in asdict(job.usage).items() if amount]:
        yield "usage", ", ".join(used)
    for warning in job.warnings:
        page = f" (page {warning.page})" if warning.page else ""
        yield "warning", f"{warning.code}: {warning.message}{page}"
    for key in job.outputs.values():
        yield "output", key


def _table(rows: Sequence[Sequence[str]]) -> str:
    """The last column is not padded, so it may hold wide characters."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, [*widths[:-1], 0])) for row in rows)
    return "\n".join(map(_printable, lines))


def _printable(line: str) -> str:
    """Make untrusted text, such as file names, safe to print to a terminal."""
    return "".join(c if c.isprintable() or c == "\u3000" else ascii(c)[1:-1] for c in line)


def _local(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%dT%H:%M:%S")


def _as_json(job: Job) -> str:
    fields: dict[str, Any] = asdict(job)
    del fields["markdown"], fields["truncated"]
    return json.dumps(fields, ensure_ascii=False, default=_timestamp)


def _timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
