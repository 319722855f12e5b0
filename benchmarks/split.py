"""Divide corpora into a part to tune on and a third that is put aside, unseen, for the figures.

    python -m benchmarks.split OUTPUT_DIR CORPUS_DIR...

Writes OUTPUT_DIR/tuning/NAME and OUTPUT_DIR/aside/NAME, each a corpus of links.
"""

import argparse
import hashlib
import json
from pathlib import Path

# Faults were reported on these sets and documents, so they cannot count as unseen.
SEEN_SETS = {"pdf-traps", "pdf-cases", "pdf-excerpts"}
SEEN = {
    "pdf-wild": {"zh-contract-001", "zh-paper-002", "zh-paper-004", "zh-research-note-003"}
    | {"zh-tender-003"},
    "pdf-real": {"paper-optics", "zh-annual-report", "zh-standard-seal"},
    "office-wild": {"zh-report-005", "zh-slides-001", "zh-table-001"},
    "scans-zh": {"zh-notice-001"},
}
SMALL_SET = 30  # documents; in a smaller set, chance alone would be far from a third


def document_of(file_name: str) -> str:
    return Path(file_name).stem.partition("__")[0]  # a turned or noisy twin goes with its original


def put_aside(corpus: Path) -> set[str]:
    """By the hash of the name, so that a document in two large sets falls on one side in both."""
    if corpus.name in SEEN_SETS:
        return set()
    names = {document_of(path.name) for path in (corpus / "files").iterdir()}
    unseen = names - SEEN.get(corpus.name, set())
    hashes = {name: int(hashlib.sha256(name.encode()).hexdigest(), 16) for name in unseen}
    if len(names) < SMALL_SET:
        return set(sorted(unseen, key=hashes.__getitem__)[: round(len(names) / 3)])
    return {name for name in unseen if hashes[name] % 3 == 0}


def write_part(corpus: Path, part: Path, aside: bool) -> None:
    third = put_aside(corpus)
    for path in corpus.glob("*/*"):
        if (document_of(path.name) in third) == aside:
            link = part / path.relative_to(corpus)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path.resolve())
    for listing in corpus.glob("*.jsonl"):
        lines = listing.read_text("utf-8").splitlines(keepends=True)
        kept = [x for x in lines if (document_of(json.loads(x)["file"]) in third) == aside]
        if kept:
            (part / listing.name).write_text("".join(kept), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        write_part(corpus, arguments.output / "tuning" / corpus.name, aside=False)
        write_part(corpus, arguments.output / "aside" / corpus.name, aside=True)


if __name__ == "__main__":
    main()
