"""`doclane jobs`: list, show, cancel and retry a running service's jobs."""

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

RETRY_SECONDS = 1  # a person would rather hear at once that the service is down
EXAMPLES = """examples:
  doclane jobs list --state failed
  doclane jobs show doc-42 --wait       follow it to its end; exit with 1 unless it succeeds
  doclane jobs cancel doc-42 doc-43
  doclane jobs retry doc-42 --url https://doclane.example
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
    listing.add_argument("--state", choices=get_args(State))
    listing.add_argument("--limit", metavar="N", type=positive, default=50, help="default: 50")
    showing = add_action("show", "Show one job.")
    showing.add_argument("id", metavar="ID")
    showing.add_argument("--wait", action="store_true", help="until it is final")
    for name, summary in (
        ("cancel", "Stop pending or running jobs."),
        ("retry", "Run failed or canceled jobs again, or resend given-up callbacks."),
    ):
        add_action(name, summary).add_argument("ids", metavar="ID", nargs="+")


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
            jobs = client.jobs(arguments.state, arguments.limit)
            _print_jobs(jobs, arguments.json)
            return 0
        jobs = []
        for id in arguments.ids:
            try:
                jobs.append(client.cancel(id) if arguments.action == "cancel" else client.retry(id))
            except ClientError as error:
                print(f"doclane: {error}", file=sys.stderr)
        if jobs:
            _print_jobs(jobs, arguments.json)
        return int(len(jobs) < len(arguments.ids))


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
