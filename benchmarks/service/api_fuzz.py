"""Schemathesis against `openapi.yaml`, on a service of its own that may call nothing back."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.service.rig import rig

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


def run(service, examples, seed=1, with_options=True):
    api = service.serve(callback_allow=",", sync_seconds=60)
    spec = api.http.get("/openapi.json").json()
    if not with_options:  # each option of each operation, on each route, makes 5,000 more cases
        spec["components"]["schemas"]["OperationWithOptions"] = {}
    (file := service.folder / "openapi.json").write_text(json.dumps(spec))
    command = [Path(sys.executable).with_name("schemathesis"), "run", file, "--url", api.url]
    command += ["--checks", CHECKS, "--max-examples", examples, "--seed", seed]
    command += ["--phases", "coverage,fuzzing", "--suppress-health-check", "all", "--no-color"]
    command += ["--request-timeout", 90]  # the drop-in routes wait for OCR
    return subprocess.run(
        list(map(str, command)), cwd=service.folder, capture_output=True, text=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with rig() as service:
        result = run(service, arguments.examples, arguments.seed)
    print(result.stdout, result.stderr)
    raise SystemExit(result.returncode)


if __name__ == "__main__":
    main()
