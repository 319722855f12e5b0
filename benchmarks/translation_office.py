"""Translate Office files with a stand-in engine, and see how much of their prose is gone.

    python -m benchmarks.translation_office OUTPUT FILE ...

A Chinese file goes into English and any other into Chinese. Each result then goes back again.
Prose is counted in what `convert` reads, which shares no code with what finds text to translate.
"""

import argparse
import json
import os
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.translation_stand_in import stand_in_server
from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.engines.translation.base import text_width
from doclane.operations.base import Work
from doclane.operations.translate import OPERATION

# The source's words, by target. Addresses and the commands of inline formulas are not prose.
_PROSE = {"en": re.compile("[\u3400-\u9fff]+"), "zh": re.compile(r"\b[A-Za-z][a-z]{2,}\b")}
_NOT_PROSE = re.compile(r"(?:https?://|www\.|[\w.]+@)[!-~]+|\\[A-Za-z]+", re.ASCII)
_COUNTS = ("files", "letters", "left", "named", "milliseconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--totals", action="store_true", help="print no line for each file")
    arguments = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with stand_in_server() as url:
        os.environ["DOCLANE_TRANSLATE_URL"] = url
        for file in arguments.files:
            source, text = file, _text(file)
            target = max(_PROSE, key=lambda to: sum(map(text_width, _PROSE[to].findall(text))))
            for way in ("to", "back to"):
                folder = arguments.output / file.stem / target
                source, text, counts = _measure(source, text, folder, target)
                totals[f"all {way} {target}"].update(counts)
                if not arguments.totals:
                    _print(f"{file.stem} {way} {target}", counts)
                target = "zh" if target == "en" else "en"
    for name, counts in sorted(totals.items()):
        _print(name, counts)


def _measure(source: Path, text: str, folder: Path, target: str) -> tuple[Path, str, Counter[str]]:
    """The translated file, its text, and the counts. Time is this process's CPU time."""
    folder.mkdir(parents=True, exist_ok=True)
    started = time.process_time()
    OPERATION.run(Work(source, source.name, folder), OPERATION.options.parse({"to": target}))
    milliseconds = round(1000 * (time.process_time() - started))
    report = json.loads((folder / "report.json").read_bytes())
    kept = (block["source"] for block in report["blocks"] if block["status"] == "kept")
    found = (finding["text"] for finding in report["findings"] if finding["code"] == "text_left")
    named = "\n".join([*kept, *found])
    made = _text(result := next(folder.glob("translated.*")))
    left = _PROSE[target].findall(made)
    counts = Counter(finding["code"] for finding in report["findings"])
    counts.update(
        files=1,
        letters=_letters(_PROSE[target].findall(text)),
        left=_letters(left),
        named=_letters([words for words in left if words in named]),
        milliseconds=milliseconds,
    )
    return result, made, counts


def _text(file: Path) -> str:
    options = ConvertOptions.parse({"ocr": "never", "attachments": False})
    elements = convert_file(file, options).elements
    prose = (e for e in elements if e.type not in ("code", "formula", "image"))
    return _NOT_PROSE.sub(" ", "\n".join(element.text for element in prose))


def _letters(words: list[str]) -> int:
    return sum(map(len, words))


def _print(name: str, counts: Counter[str]) -> None:
    findings = ", ".join(f"{n} {code}" for code, n in counts.items() if code not in _COUNTS)
    print(
        f"{name:32} {counts['files']:2} files  {1 - counts['left'] / (counts['letters'] or 1):7.2%}"
        f" of {counts['letters']:6} letters  {counts['left']:4} left, {counts['named']:4} named"
        f"  {counts['milliseconds'] / 1000:5.1f} s  {findings}",
        flush=True,
    )


if __name__ == "__main__":
    main()
