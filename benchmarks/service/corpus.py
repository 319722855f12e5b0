"""Send every file of a folder through a running service, and write OUTPUT/NAME/document.md.

Score the output with the corpus's own scorer.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.service.rig import rig


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    outcomes = Counter()
    with rig() as service:
        http = service.serve().http
        for path in sorted(arguments.files.iterdir()):
            reply = http.convert(service.put(path.name, path.read_bytes()))
            job = reply.json() if reply.is_success else reply.json()["job"]
            while not job["finished_at"]:  # OCR can take minutes
                job = http.get(f"/v1/jobs/{job['id']}?wait=60").json()
            outcomes[reply.status_code, job["state"]] += 1
            if job["error"]:
                print(path.name, job["error"])
                continue
            service.check_result(job)
            target = arguments.output / path.name / "document.md"
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(service.get(job["outputs"]["document.md"]))
    print(dict(outcomes))


if __name__ == "__main__":
    main()
