"""Seeded truncations and mutations of files through the service: none may give a 500 or hang."""

import argparse
import random
from collections import Counter
from pathlib import Path

from benchmarks.service.rig import rig
from tests.support.samples import damaged, sample_files, with_wrong_values

ANSWERS = {"succeeded", "corrupt_file", "unsupported_format", "empty_file"}
ANSWERS |= {"password_required", "too_large"}


def run(http, files, rounds, seed=1):
    """How often each outcome came, and the mutations whose outcome is no proper answer."""
    outcomes, faults = Counter(), []
    for name, data in files.items():
        for number in range(rounds):
            mutate = with_wrong_values if number % 2 else damaged
            mutated = mutate(data, random.Random(f"{seed} {name} {number}"))
            reply = http.post("/v1/convert", files={"file": (name, mutated)}).json()
            job = http.finished(reply.get("job", reply)["id"])
            outcome = job["error"]["code"] if job["error"] else job["state"]
            outcomes[outcome] += 1
            if outcome not in ANSWERS:
                faults.append((name, number, job["error"]))
    return outcomes, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="further files to mutate")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    files = sample_files() | {path.name: path.read_bytes() for path in arguments.files}
    with rig(job_seconds=60) as service:
        outcomes, faults = run(service.serve().http, files, arguments.rounds, arguments.seed)
    print(dict(outcomes), *faults, sep="\n")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
