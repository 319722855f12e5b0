"""How often one of the first five children holds an answer, with its unit and its section.

    doclane embed FILE... -o OUTPUT_DIR         # the files that questions.jsonl names
    python -m benchmarks.questions OUTPUT_DIR

Every question searches all the files, by keywords and vectors, weighted as in the example. The
questions are model-written. What a child must hold is kept as a length and a hash, so that no text
of the documents is here.
"""

import argparse
import hashlib
import json
import unicodedata
from collections import Counter
from math import log
from pathlib import Path
from typing import Any

import numpy as np

from doclane.engines.embedding import Vectors, embedder
from doclane.settings import EngineSettings
from examples.knowledge_base.words import words

QUESTIONS = Path(__file__).with_suffix(".jsonl")
RESULTS = 5
VECTOR_WEIGHT = 0.4


def squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def holds(child: dict[str, Any], length: int, wanted: str) -> bool:
    text = squeezed("".join([*child["headings"], child["text"]]))
    return any(digest(text[at : at + length]) == wanted for at in range(len(text)))


def bm25(question: str, counts: list[Counter[str]]) -> Vectors:
    lengths = np.array([count.total() for count in counts])
    scores = np.zeros(len(counts), np.float32)
    for term in set(words(question)):
        found = np.array([count[term] for count in counts])
        having = np.count_nonzero(found)
        rarity = log(1 + (len(counts) - having + 0.5) / (having + 0.5))
        scores += rarity * found * 2.2 / (found + 0.3 + 0.9 * lengths / lengths.mean())
    return scores


def scaled(scores: Vectors) -> Vectors:
    return (scores - scores.min()) / (np.ptp(scores) or 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="name the misses")
    arguments = parser.parse_args()
    questions = [json.loads(line) for line in QUESTIONS.read_bytes().splitlines()]
    children = [
        {**chunk, "file": name}
        for name in sorted({question["file"] for question in questions})
        for line in (arguments.output / name / "chunks.jsonl").read_bytes().splitlines()
        if (chunk := json.loads(line))["kind"] == "child"
    ]
    counts = [Counter(words(child["text"])) for child in children]
    vectors = np.array([child["vector"] for child in children], np.float32)
    model = embedder(EngineSettings.read())
    asked = model.embed([question["question"] for question in questions], query=True).vectors
    answered = whole = 0
    for question, vector in zip(questions, asked, strict=True):
        scores = VECTOR_WEIGHT * scaled(vectors @ vector)
        scores += (1 - VECTOR_WEIGHT) * scaled(bm25(question["question"], counts))
        held = [
            {part for part, wanted in question["needs"].items() if holds(children[index], *wanted)}
            for index in np.argsort(-scores)[:RESULTS]
            if children[index]["file"] == question["file"]
        ]
        with_answer = [parts for parts in held if "answer" in parts]
        answered += bool(with_answer)
        whole += (is_whole := set(question["needs"]) in held)
        if arguments.verbose and not is_whole:
            print(question["question"], with_answer)
    print(f"{len(children)} children, {len(questions)} questions")
    print(f"The answer: {answered}. With its unit and its section: {whole}.")


if __name__ == "__main__":
    main()
