"""Compare a translated PDF with its source, by what PDFium, Poppler and qpdf find in the two.

Only the blocks' boxes, reasons and translations are taken from report.json, and the boxes of
figures and formulas from document.json, if that was written.
"""

import ctypes
import io
import json
import math
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

SCALE = 2  # pixels for a point
MARGIN = 2  # points round a text box
TOUCH = 0.3  # points by which two glyphs' boxes may meet
NUDGE = 0.25  # points
EDGE = 60  # of 255
NOT_PROSE = ("figure", "formula", "code", "invisible", "watermark")
MOVED = ("noted", "continued")
HAN = re.compile("[\u3400-\u9fff]")
WORD = re.compile(r"[A-Za-zÀ-ɏ]{3,}")
CODE = re.compile(
    r"[!-~]*(?:@|://|www\.)(?:[!-~\x02]|(?<=[-/=_&])\r\n)*"  # an address, which may wrap
    r"|\w*[A-Za-z][0-9_]\w*|\w*[0-9][A-Za-z]\w*"
    r"|\b(?:[XVI]{3,}|x{0,3}(?:ix|iv|v?i{1,3}))\b",
    re.ASCII,
)
MARKER = re.compile(r"\[/?\d+\]")
MATH_FONT = re.compile(r"CM(MI|SY|EX)|MSBM|EUFM|Math")


@dataclass
class Findings:
    pages: int = 0
    added: int = 0  # pages
    prose: int = 0  # letters of the source's words, outside figures, formulas and code
    prose_left: int = 0  # those that stayed, and those that were displaced
    displaced: int = 0  # translated in a note or on an added page
    unnamed: int = 0  # stayed, outside every box of the report
    scales: Counter[float] = field(default_factory=Counter)  # new characters, by scale
    faults: list[str] = field(default_factory=list)

    def share_at(self, scale: float) -> float:
        large = sum(count for found, count in self.scales.items() if found >= scale - 0.005)
        return large / max(self.scales.total(), 1)


class Characters:
    """A page's characters, with their ink's boxes as a viewer shows them."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        text = page.get_textpage()
        count = text.count_chars()
        self.text = "".join(chr(raw.FPDFText_GetUnicode(text.raw, i)) for i in range(count))
        boxes = np.array([text.get_charbox(i) for i in range(count)]).reshape(-1, 4)
        left, bottom, right, top = page.get_bbox()
        boxes = np.stack(
            [boxes[:, 0] - left, top - boxes[:, 3], boxes[:, 2] - left, top - boxes[:, 1]], 1
        )
        width, height = right - left, top - bottom
        for _ in range(page.get_rotation() // 90):
            boxes = np.stack(
                [height - boxes[:, 3], boxes[:, 0], height - boxes[:, 1], boxes[:, 2]], 1
            )
            width, height = height, width
        self.boxes, self._page = boxes, [0, 0, width, height]
        self.fonts, sizes = [], []
        name, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
        for i in range(count):
            name.value = b""
            raw.FPDFText_GetFontInfo(text.raw, i, name, len(name), None)
            raw.FPDFText_GetMatrix(text.raw, i, matrix)
            self.fonts.append(name.value.decode(errors="replace"))
            sizes.append(raw.FPDFText_GetFontSize(text.raw, i) * math.hypot(matrix.c, matrix.d))
        self.sizes = np.array(sizes)
        self.inked = np.array([not c.isspace() for c in self.text], bool)

    def inside(self, *boxes: list[float]) -> Any:
        x, y = self.boxes[:, ::2].mean(1), self.boxes[:, 1::2].mean(1)
        found = np.zeros(len(x), bool)
        for left, top, right, bottom in boxes:
            found |= (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
        return found

    def of_words(self, chinese: bool) -> Any:
        found = np.zeros(len(self.text), bool)
        text = CODE.sub(lambda code: " " * len(code[0]), self.text)  # nobody translates these
        for word in (HAN if chinese else WORD).finditer(text):
            found[word.start() : word.end()] = not MATH_FONT.search(self.fonts[word.start()])
        return found & self.inside(self._page)  # a printer's slug lies outside it


def check(source: Path, folder: Path, poppler: bool = True) -> Findings:
    report = json.loads((folder / "report.json").read_bytes())
    translated, findings = folder / "translated.pdf", Findings()
    new_fonts = _check_structure(source, folder, report, findings)
    findings.added = sum(added["count"] for added in report["added_pages"])
    findings.prose_left = findings.displaced = _displaced(report)
    figures = _figures_and_formulas(folder)
    with pdfium.PdfDocument(source) as before, pdfium.PdfDocument(translated) as after:
        for number in range(1, len(before) + 1):
            moved = page_in_result(number, report)
            boxes = [
                b
                for block in report["blocks"]
                for b in block.get("boxes", ())
                if b["page"] == number
            ]
            old, new = before[number - 1], after[moved - 1]
            texts = Characters(old), Characters(new)
            faults = _check_text(old, new, texts, number, boxes, report, new_fonts, findings)
            formulas = _boxes_on(number, [e for e in figures if e["type"] == "formula"], "bbox")
            _count_prose(texts, number, boxes, formulas, report, findings)
            masks = [box[key] for box in boxes for key in ("source_bbox", "bbox") if box[key]]
            # The tail of a letter may reach out of its line's box.
            tails = texts[0].boxes[texts[0].inside(*(box["source_bbox"] for box in boxes))]
            masks += _boxes_on(number, report["blocks"], "note_bbox")
            masks += (nudged := _nudged(*texts, masks))
            pictures = {"PDFium": (_pdfium(before[number - 1]), _pdfium(after[moved - 1]))} | (
                {"Poppler": (_poppler(source, number), _poppler(translated, moved))}
                if poppler
                else {}
            )
            for name, pair in pictures.items():
                faults[f"pixels changed in {name}"] = _changed_outside(*pair, masks, tails)
            had_text = [*nudged, *(box["source_bbox"] for box in boxes)]
            faults["pixels changed in figures and formulas"] = _changed_outside(
                *pictures["PDFium"], had_text, tails, _boxes_on(number, figures, "bbox")
            )
            findings.faults += [f"page {number}: {n} {what}" for what, n in faults.items() if n]
            findings.pages += 1
    return findings


def page_in_result(number: int, report: dict[str, Any]) -> int:
    return number + sum(a["count"] for a in report["added_pages"] if a["after_page"] < number)


def _displaced(report: dict[str, Any]) -> int:
    words = HAN if report["source_language"].startswith("zh") else WORD
    return sum(
        len("".join(words.findall(block["source"])))
        for block in report["blocks"]
        if block.get("on_added_page") or any(b["tier"] in MOVED for b in block.get("boxes", ()))
    )


def _figures_and_formulas(folder: Path) -> list[dict[str, Any]]:
    file = folder / "document.json"
    elements = json.loads(file.read_bytes())["elements"] if file.exists() else []
    kinds = ("image", "drawing", "formula")
    return [e for e in elements if e["type"] in kinds and e["metadata"].get("role") != "print"]


def _boxes_on(number: int, entries: list[dict[str, Any]], key: str) -> list[list[float]]:
    return [entry[key] for entry in entries if entry.get("page") == number and entry.get(key)]


def _count_prose(
    texts: tuple[Characters, Characters],
    number: int,
    boxes: list[dict[str, Any]],
    formulas: list[list[float]],
    report: dict[str, Any],
    findings: Findings,
) -> None:
    """The "exp" of a displayed formula is no prose, nor is a brace that is coded as Chinese."""
    chinese = report["source_language"].startswith("zh")
    blocks = [block for block in report["blocks"] if block.get("page") == number]
    spared = [*formulas, *(block["bbox"] for block in blocks if block.get("reason") in NOT_PROSE)]
    words, left = (text.of_words(chinese) & ~text.inside(*spared) for text in texts)
    findings.prose += int(words.sum())
    findings.prose_left += int(left.sum())
    named = _boxes_on(number, [*blocks, *report["findings"]], "bbox")
    named += _boxes_on(number, blocks, "note_bbox")
    named += [box["bbox"] or box["source_bbox"] for box in boxes]
    findings.unnamed += int((left & ~texts[1].inside(*named)).sum())


def _check_text(
    old_page: pdfium.PdfPage,
    new_page: pdfium.PdfPage,
    texts: tuple[Characters, Characters],
    number: int,
    boxes: list[dict[str, Any]],
    report: dict[str, Any],
    new_fonts: set[str],
    findings: Findings,
) -> dict[str, int]:
    old, new = texts
    chinese = report["source_language"].startswith("zh")
    blocks = [block for block in report["blocks"] if block.get("page") == number]
    words = old.of_words(chinese)
    names = {name.rpartition("+")[2] for name in new_fonts}
    fresh = np.array([font.rpartition("+")[2] in names for font in new.fonts], bool) & new.inked
    fresh &= new.inside(*(box["bbox"] for box in boxes if box["bbox"]))
    _hide_moved_bars(old_page, new_page)
    old_edges, new_edges = _edges(old_page), _edges(new_page)
    on_graphics = 0
    for box in (box for box in boxes if box["bbox"] and "covered" not in box):
        were, are = old.inside(box["source_bbox"]) & old.inked, new.inside(box["bbox"]) & fresh
        if (were & words).any() and are.any():
            scale = np.median(new.sizes[are]) / np.median(old.sizes[were & words])
            findings.scales[round(float(scale), 2)] += int(are.sum())
        if not _touching(old.boxes[were], old_edges):  # not printed on a picture to begin with
            on_graphics += _touching(new.boxes[are], new_edges)
    unseen = new.inside(*(b["bbox"] for b in blocks if b.get("reason") == "invisible")) & ~fresh
    width, height = new_page.get_size()
    ink = new.boxes[fresh]
    return {
        "overlaps of text": _overlaps(new, fresh, unseen),
        "glyphs on rules or figures": on_graphics,
        "glyphs off the page": int(((ink < 0) | (ink > [width, height] * 2)).any(1).sum()),
        "missing glyphs": (_expected(blocks, number) - Counter(new.text)).total(),
        "leaked placeholders": max(
            _markers(new.text) - _cited(old, blocks) - _carried(report, number), 0
        ),
        "formula glyphs lost or doubled": 0
        if _is_shared(report, number)
        else abs(_math(new) - _math(old)),
    }


def _expected(blocks: list[dict[str, Any]], number: int) -> Counter[str]:
    """The letters of the translations that stand whole in their place on the page."""
    whole = [
        MARKER.sub("", block["translation"])
        for block in blocks
        if [(b["page"], b["tier"] in MOVED) for b in block.get("boxes", ())] == [(number, False)]
    ]
    return Counter(filter(str.isalnum, "".join(whole)))


def _markers(text: str) -> int:
    return len(MARKER.findall(re.sub(r"\s", "", text)))


def _cited(page: Characters, blocks: list[dict[str, Any]]) -> int:
    """A citation such as [1] looks like a marker. Those of a scan are in its picture."""
    printed = [b for b in blocks if any("covered" in box for box in b.get("boxes", ()))]
    return _markers(page.text) + sum(_markers(block["source"]) for block in printed)


def _crossing(report: dict[str, Any], number: int) -> list[dict[str, Any]]:
    """Blocks whose formulas and citations may have moved to or from this page."""
    return [
        block
        for block in report["blocks"]
        if number in (pages := {box["page"] for box in block.get("boxes", ())})
        and (len(pages) > 1 or any(box["tier"] in MOVED for box in block["boxes"]))
    ]


def _carried(report: dict[str, Any], number: int) -> int:
    return sum(_markers(block["source"]) for block in _crossing(report, number))


def _is_shared(report: dict[str, Any], number: int) -> bool:
    return _carried(report, number) > 0


def _math(page: Characters) -> int:
    return sum(
        c.isalpha() and bool(MATH_FONT.search(f))
        for c, f in zip(page.text, page.fonts, strict=True)
    )


def _overlaps(page: Characters, fresh: Any, unseen: Any) -> int:
    """New glyphs whose ink meets that of a glyph other than their neighbours in the line."""
    others = np.flatnonzero(page.inked & ~unseen)
    boxes, count = page.boxes[others], 0
    for at in np.flatnonzero(fresh):
        left, top, right, bottom = page.boxes[at] + [TOUCH, TOUCH, -TOUCH, -TOUCH]
        meets = (
            (boxes[:, 0] < right)
            & (boxes[:, 2] > left)
            & (boxes[:, 1] < bottom)
            & (boxes[:, 3] > top)
        )
        count += bool((abs(others[meets] - at) > 2).any())
    return count


def _hide_moved_bars(old: pdfium.PdfPage, new: pdfium.PdfPage) -> None:
    """A descender may cross its own underline. The pixel check shows that no rule has moved."""
    known = {path.get_bounds() for path in old.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)}
    for path in new.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        if path.get_bounds() not in known:
            raw.FPDFPageObj_SetIsActive(path.raw, False)


def _edges(page: pdfium.PdfPage) -> Any:
    """Of the page without its text."""
    texts = list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=15))
    for text in texts:
        raw.FPDFPageObj_SetIsActive(text.raw, False)
    bare = page.render(SCALE, grayscale=True, draw_annots=False).to_numpy().astype(np.int16)
    bare = bare.reshape(bare.shape[:2])
    return (abs(np.diff(bare, axis=0))[:, :-1] > EDGE) | (abs(np.diff(bare, axis=1))[:-1] > EDGE)


def _touching(boxes: Any, edges: Any) -> int:
    cells = (boxes * SCALE).round().astype(int).clip(0)
    return sum(
        edges[top + 1 : bottom - 1, left + 1 : right - 1].any()
        for left, top, right, bottom in cells
    )


def _pdfium(page: pdfium.PdfPage) -> Any:
    return np.asarray(page.render(SCALE).to_pil().convert("RGB"))


def _poppler(file: Path, number: int) -> Any:
    pages = ["-f", str(number), "-l", str(number)]
    command = ["pdftoppm", "-r", str(72 * SCALE), "-cropbox", *pages, str(file)]
    picture = subprocess.run(command, capture_output=True, check=True).stdout
    return np.asarray(Image.open(io.BytesIO(picture)))


def _nudged(old: Characters, new: Characters, masks: list[list[float]]) -> list[list[float]]:
    """Glyphs that stay, after erased ones in one string, and have moved by a hair.

    PDFium drops the fractions of glyph widths and Poppler does not, so no number that stands for
    the erased glyphs is exact in both.
    """
    kept = old.boxes[old.inked & ~old.inside(*masks)]
    corners = new.boxes[:, 0] + 1j * new.boxes[:, 1]
    kept = kept[~np.isin(kept[:, 0] + 1j * kept[:, 1], corners)]
    moves = [abs(corners - complex(*box[:2])).min(initial=np.inf) for box in kept]
    return [list(box) for box, move in zip(kept, moves, strict=True) if 0.001 < move < NUDGE]


def _changed_outside(
    old: Any,
    new: Any,
    masks: list[list[float]],
    erased: Any,
    within: list[list[float]] | None = None,
) -> int:
    changed = np.bitwise_or.reduce((old ^ new).transpose(2, 0, 1).copy()) > 0
    for box, margin in [*zip(masks, repeat(MARGIN)), *zip(erased.tolist(), repeat(1 / SCALE))]:
        left, top = (max(math.floor((edge - margin) * SCALE), 0) for edge in box[:2])
        right, bottom = (math.ceil((edge + margin) * SCALE) for edge in box[2:])
        changed[top:bottom, left:right] = False
    if within is None:
        return int(changed.sum())
    cells = (np.reshape(within, (-1, 4)) * SCALE).round().astype(int).clip(0)
    return sum(int(changed[top:bottom, left:right].sum()) for left, top, right, bottom in cells)


def _check_structure(
    source: Path, folder: Path, report: dict[str, Any], findings: Findings
) -> set[str]:
    """Returns the names of the new fonts."""
    with pikepdf.open(source) as old, pikepdf.open(folder / "translated.pdf") as new:
        expected = _counts(old) + Counter(pages=sum(a["count"] for a in report["added_pages"]))
        if (found := _counts(new)) != expected:
            findings.faults.append(f"counts are {dict(found)}, not {dict(expected)}")
        known = _fonts(old)
        fonts = {name: font for name, font in _fonts(new).items() if name not in known}
        for name, font in fonts.items():
            descendant = font.DescendantFonts[0]
            described = descendant.FontDescriptor
            program = described.get("/FontFile2", described.get("/FontFile3"))
            if len(program.read_raw_bytes()) > 50_000 + 500 * (len(descendant.W) // 2):
                findings.faults.append(f"the font {name} is too large")
    for name in ("translated.pdf", "bilingual.pdf"):
        if subprocess.run(["qpdf", "--check", folder / name], capture_output=True).returncode:
            findings.faults.append(f"qpdf finds fault with {name}")
    return set(fonts)


def _fonts(pdf: pikepdf.Pdf) -> dict[str, Any]:
    return {
        font.BaseFont.unparse().decode()[1:]: font
        for font in pdf.objects
        if isinstance(font, pikepdf.Dictionary) and font.get("/Subtype") == "/Type0"
    }


def _counts(pdf: pikepdf.Pdf) -> Counter[str]:
    counts = Counter(str(a.get("/Subtype")) for page in pdf.pages for a in page.get("/Annots", ()))
    waiting = list(pdf.open_outline().root)
    while waiting:
        waiting += waiting.pop().children
        counts["bookmarks"] += 1
    return counts + Counter(pages=len(pdf.pages))
