"""How well the headings of real Word files are found, with no truth but their own wording.

    python -m benchmarks.word_headings CORPUS_DIR [-v]

Counts the short lines numbered 第一章 or 一、 that are headings, and the headings that are
sentences. The lines of a table of contents must not be headings, so they are counted apart.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import doclane

SHORT = 30  # characters
LONG = 60  # Chinese characters; letters count a third

_HAN = "[一二三四五六七八九十百]+"
_NUMBERED = re.compile(rf"第\s*{_HAN}\s*章|{_HAN}\s*、")


def findings(path: Path) -> Iterator[tuple[str, str]]:
    for element in doclane.convert(path, images=False).elements:
        text = f"{element.metadata.get('label', '')}{element.text}".strip()
        if element.type == "heading":
            is_sentence = text.endswith(("。", "；")) or len(text.encode()) > 3 * LONG
            yield "sentence" if is_sentence else "name", text
        if element.type in ("heading", "paragraph", "list_item") and _NUMBERED.match(text):
            if len(text) > SHORT or text.endswith(("。", "；")):
                continue
            is_contents = element.metadata.get("role") == "toc"
            yield (
                "contents" if is_contents else "found" if element.type == "heading" else "missed",
                text,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the faults")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for path in sorted((arguments.corpus / "files").glob("*.doc*")):
        for finding, text in findings(path):
            counts[finding] += 1
            if arguments.verbose and finding in ("missed", "sentence"):
                print(path.name, finding, text[:LONG])
    lines, headings = counts["found"] + counts["missed"], counts["name"] + counts["sentence"]
    print(f"numbered lines that are headings: {counts['found'] / max(lines, 1):.1%} of {lines}")
    print(f"lines in tables of contents: {counts['contents']}")
    print(f"headings that are sentences: {counts['sentence'] / max(headings, 1):.1%} of {headings}")


if __name__ == "__main__":
    main()
