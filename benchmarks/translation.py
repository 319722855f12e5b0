"""Translate a sample of documents with a stand-in engine, and check each result.

    python -m benchmarks.translation OUTPUT FOLDER:COUNT ... [--pages 3]

Files are named LANGUAGE-KIND-NUMBER, and each kind is taken in turn. A Chinese file goes into
English and an English one into Chinese. A long PDF gives a few pages, from its second.
"""

import argparse
import json
import os
import re
import time
from dataclasses import dataclass, field
from itertools import chain, groupby, zip_longest
from pathlib import Path
from typing import Any

import pikepdf

from benchmarks.translation_checks import (
    CODE,
    HAN,
    MOVED,
    NOT_PROSE,
    WORD,
    Findings,
    check,
    page_in_result,
)
from benchmarks.translation_stand_in import stand_in_server
from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.document.box import Box
from doclane.errors import DoclaneError
from doclane.operations.base import Work
from doclane.operations.translate import OPERATION
from doclane.operations.translate.options import TranslateOptions
from doclane.operations.translate.pdf.pictures import save_as_pdf

SIZE_BARS = {"zh": 0.9, "en": 0.7}
# Terms that the stand-in never writes by itself, each with the forms to be found, by target.
GLOSSARIES = {
    "zh": [
        ("company", "厂商", r"\bcompan(y|ies)\b"),
        ("match", "匹配", r"\bmatch(es|ed|ing)?\b"),
        ("show", "显示", r"\bshow(s|n|ed|ing)?\b"),
    ],
    "en": [("公司", "firm", "公司"), ("系统", "setup", "系统")],
}


@dataclass
class Total:
    findings: Findings = field(default_factory=Findings)
    seconds: float = 0
    files: int = 0

    def add(self, findings: Findings, seconds: float) -> None:
        for name, value in vars(findings).items():
            setattr(self.findings, name, getattr(self.findings, name) + value)
        self.seconds, self.files = self.seconds + seconds, self.files + 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("samples", nargs="+", metavar="FOLDER:COUNT")
    parser.add_argument("--pages", type=int, default=3)
    arguments = parser.parse_args()
    totals: dict[str, Total] = {}
    warmed = set()
    print(f"{'':40} pages added   prose unnamed  at size  CPU s/page  faults")
    with stand_in_server() as url:
        os.environ["DOCLANE_TRANSLATE_URL"] = url
        for number, file in enumerate(chain(*map(_sample, arguments.samples)), 1):
            target = "en" if file.name.startswith("zh") else "zh"
            folder = arguments.output / f"{number:02}-{file.stem}"
            folder.mkdir(parents=True, exist_ok=True)
            source = _excerpt(file, folder, arguments.pages)
            try:
                if target not in warmed:  # a worker has its modules and fonts loaded
                    _translate(source, folder, target)
                    warmed.add(target)
                seconds = _translate(source, folder, target)
            except DoclaneError as error:
                print(f"{file.name:40} {error}")
                continue
            kind, findings = _checked(source, folder, target)
            _print(f"{file.name} ({kind})", findings, seconds, target)
            print("".join(f"    {fault}\n" for fault in findings.faults), end="", flush=True)
            totals.setdefault(f"{kind} to {target}", Total()).add(findings, seconds)
    for name, total in sorted(totals.items()):
        _print(f"{total.files} files, {name}", total.findings, total.seconds, name[-2:])


def _sample(sample: str) -> list[Path]:
    """Papers first, and then one of each kind in turn, Chinese and English by turns."""
    folder, _, count = sample.rpartition(":")

    def in_turn(language: str) -> list[Path]:
        files = sorted(Path(folder).glob(f"{language}[-_]*"))
        kinds = [list(group) for _, group in groupby(files, lambda f: f.stem.rstrip("0123456789"))]
        papers = [file for file in files if "paper" in file.name][:3]
        return list(dict.fromkeys(filter(None, chain(papers, *zip_longest(*kinds)))))

    return list(filter(None, chain(*zip_longest(in_turn("zh"), in_turn("en")))))[: int(count)]


def _excerpt(file: Path, folder: Path, pages: int) -> Path:
    if file.suffix in (".jpg", ".png", ".tif"):  # the checks compare two PDFs
        options = TranslateOptions(to="en")
        save_as_pdf(Work(file, file.name, folder), options, folder / "source.pdf")
        return folder / "source.pdf"
    if file.suffix != ".pdf":
        return file
    with pikepdf.open(file) as pdf, pikepdf.new() as part:
        if len(pdf.pages) <= pages:
            return file
        part.add_pages_from(pdf, range(1, 1 + pages))
        part.save(folder / "source.pdf")
    return folder / "source.pdf"


def _translate(source: Path, folder: Path, target: str) -> float:
    """CPU seconds, with the conversion, both editions and the stand-in itself."""
    options = {"to": target, "with_document": True, "attachments": False, "images": False}
    glossary = folder / "glossary.csv"
    glossary.write_text("".join(f"{a},{b}\n" for a, b, _ in GLOSSARIES[target]), "utf-8")
    work = Work(source, source.name, folder, {"glossary": glossary})
    started = time.process_time()
    OPERATION.run(work, OPERATION.options.parse(options))
    return time.process_time() - started


def _checked(source: Path, folder: Path, target: str) -> tuple[str, Findings]:
    result = next(folder.glob("translated.*"))
    elements = json.loads((folder / "document.json").read_bytes())["elements"]
    report = json.loads((folder / "report.json").read_bytes())
    covered = ["covered" in box for block in report["blocks"] for box in block.get("boxes", ())]
    is_scan = 2 * sum(covered) > len(covered)
    kind = "Office" if result.suffix != ".pdf" else "scan" if is_scan else "digital"
    findings = Findings() if kind == "Office" else check(source, folder, poppler=False)
    if kind != "digital":  # PDFium finds no text in these, so the result is converted
        options = ConvertOptions(images=False, ocr="always" if kind == "scan" else "never")
        after = json.loads(convert_file(result, options).to_json())["elements"]
        if kind == "scan":
            after = _on_source_pages(after, report)
            after = [e for e in after if not any(_lies_in(e, old) for old in elements)]
        findings.prose = _prose(elements, target)
        findings.unnamed = _prose([e for e in after if not _is_named(e, report)], target)
        overlaps = [found for found in report["findings"] if found["code"] == "text_overlap"]
        findings.faults += [f"{len(overlaps)} overlaps by its own report"] * bool(overlaps)
        findings.prose_left = min(_prose(after, target) + findings.displaced, findings.prose)
    findings.faults += _missed_terms(report, target)
    return kind, findings


def _on_source_pages(
    elements: list[dict[str, Any]], report: dict[str, Any]
) -> list[dict[str, Any]]:
    """By their numbers in the source. What went to an added page is counted as displaced."""
    last = max((element["page"] for element in elements), default=0)
    numbers = {page_in_result(number, report): number for number in range(1, last + 1)}
    return [e | {"page": numbers[e["page"]]} for e in elements if e["page"] in numbers]


def _lies_in(element: dict[str, Any], old: dict[str, Any]) -> bool:
    """In a figure or formula of the source, which the second conversion may take for text."""
    if old["type"] not in ("image", *NOT_PROSE) or old["metadata"].get("role") == "print":
        return False
    return old["page"] == element["page"] and Box(*old["bbox"]).holds_centre(Box(*element["bbox"]))


def _is_named(element: dict[str, Any], report: dict[str, Any]) -> bool:
    """By a warning: in its place on a scan, and by its words in an Office file."""
    kept = [block for block in report["blocks"] if block.get("reason") not in (None, *NOT_PROSE)]
    named = [*kept, *(found for found in report["findings"] if found["code"] == "text_left")]
    if not element["bbox"] or any("part" in entry for entry in named):
        return any((entry.get("source") or entry["text"]) in element["text"] for entry in named)
    return _is_named_by_place(element, named, report)


def _is_named_by_place(
    element: dict[str, Any], named: list[dict[str, Any]], report: dict[str, Any]
) -> bool:
    moved = [b for block in report["blocks"] for b in block.get("boxes", ()) if b["tier"] in MOVED]
    here = [entry for entry in (*named, *moved) if entry.get("page") == element["page"]]
    boxes = [entry.get("source_bbox") or entry.get("bbox") for entry in here]
    boxes += [b.get("note_bbox") for b in report["blocks"] if b.get("page") == element["page"]]
    return any(Box(*box).touches(Box(*element["bbox"])) for box in boxes if box)


def _prose(elements: list[dict[str, Any]], target: str) -> int:
    """The letters of words in the source's language."""
    words = HAN if target == "en" else WORD
    return sum(
        len(word)
        for element in elements
        if element["type"] not in ("image", "drawing", "comment", *NOT_PROSE)
        for word in words.findall(CODE.sub(" ", element["text"]))
    )


def _missed_terms(report: dict[str, Any], target: str) -> list[str]:
    """Hits that neither have their translation nor are reported."""
    reported = {(miss["block"], miss["term"]) for miss in report["glossary"]["misses"]}
    return [
        f"page {block.get('page')}: the term {term} is missed"
        for block in report["blocks"]
        for term, wanted, forms in GLOSSARIES[target]
        if "translation" in block and (block["id"], term) not in reported
        if len(re.findall(forms, block["source"], re.I)) > block["translation"].count(wanted)
    ]


def _print(name: str, found: Findings, seconds: float, target: str) -> None:
    in_place = 1 - found.prose_left / max(found.prose, 1)
    print(
        f"{name:40} {found.pages:5} {found.added:5} {in_place:7.2%}"
        f" {found.unnamed / max(found.prose, 1):7.2%} {found.share_at(SIZE_BARS[target]):8.1%}"
        f" {seconds / max(found.pages, 1):11.2f} {len(found.faults):7}"
    )


if __name__ == "__main__":
    main()
