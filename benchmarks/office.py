"""What docx, xlsx and pptx files cost, as ratios to peers in the same run.

    python -m benchmarks.office CORPUS --markitdown PYTHON --anydoc PYTHON

Each PYTHON is an interpreter that has that peer. All times are CPU time. Every converter runs in
a process of its own and makes Markdown; the first pass over a file warms it and is not counted.
"libraries" stands for python-docx, openpyxl and python-pptx, which only read the text.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.usage import usage_of_convert

FORMATS = ("docx", "xlsx", "pptx")
PEERS = ("markitdown", "anydoc")
# Of a file's passes, the quickest counts.
PASSES = {"doclane": 3, "defaults": 2, "anydoc": 3, "markitdown": 1, "libraries": 1}
OCR_SECONDS = 0.3  # no picture is read in less
COLD_STARTS = 7
GROWTH_ROUNDS = 5


def converter(name: str) -> Callable[[str], object]:
    if name == "markitdown":
        from markitdown import MarkItDown

        return MarkItDown().convert
    if name == "anydoc":
        import anydoc

        return anydoc.to_markdown
    if name == "libraries":
        return library_text
    import doclane

    # No peer reads the print in pictures. With "never" they are still screened, to warn of it.
    ocr = "auto" if name == "defaults" else "never"
    return lambda path: doclane.convert(path, ocr=ocr).to_markdown()


def library_text(path: str) -> list[object]:
    """The bare text of paragraphs and cells, through the usual library's objects."""
    import docx
    import openpyxl
    import pptx

    if path.endswith("docx"):
        document = docx.Document(path)
        rows = (row for table in document.tables for row in table.rows)
        return [block.text for block in (*document.paragraphs, *(c for r in rows for c in r.cells))]
    if path.endswith("pptx"):
        shapes = (shape for slide in pptx.Presentation(path).slides for shape in slide.shapes)
        return [shape.text_frame.text for shape in shapes if shape.has_text_frame]
    book = openpyxl.load_workbook(path, data_only=True)
    return [row for sheet in book.worksheets for row in sheet.iter_rows(values_only=True)]


def time_files(name: str, paths: list[str]) -> dict[str, float]:
    """Leaves out the files that the converter refuses."""
    convert, seconds = converter(name), {}
    for path in paths:
        times = []
        try:
            for _ in range(1 + PASSES[name]):
                start = time.process_time()
                convert(path)
                times.append(time.process_time() - start)
        except Exception as error:
            print(f"{name} refuses {Path(path).name}: {type(error).__name__}", file=sys.stderr)
        else:
            seconds[path] = min(times[1:])
    return seconds


def time_in_process(python: str, name: str, paths: list[Path]) -> dict[str, float]:
    command = [python, "-m", "benchmarks.office", "--as", name, *map(str, paths)]
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment).stdout
    return json.loads(output.splitlines()[-1])


def compare(corpus: Path, peers: dict[str, str]) -> None:
    paths = sorted(path for path in corpus.rglob("*") if path.suffix[1:] in FORMATS)
    ours = time_in_process(sys.executable, "doclane", paths)
    print(f"doclane reads {len(ours)} of {len(paths)} files in {sum(ours.values()):.2f} s")
    defaults = time_in_process(sys.executable, "defaults", paths)
    read = [path for path in ours if defaults[path] > ours[path] + OCR_SECONDS]
    extra = sum(defaults[path] - ours[path] for path in read)
    rest = [sum(times[path] for path in ours if path not in read) for times in (defaults, ours)]
    print(f"by default, OCR adds {extra:.1f} s to {len(read)} files")
    print(f"the others take {rest[0] / rest[1]:.2f} times as long as with ocr=never")
    for name, python in peers.items():
        theirs = time_in_process(python, name, paths)
        for kinds in (*((kind,) for kind in FORMATS), FORMATS):
            if shared := [path for path in ours if path in theirs and path.endswith(kinds)]:
                own, peer = (sum(times[path] for path in shared) for times in (ours, theirs))
                print(
                    f"{'+'.join(kinds):15} {len(shared):3} files  {own:6.2f} s"
                    f"  {name} {peer:6.2f} s  ratio {own / peer:.3f}"
                )


def write_docx(path: Path, size: int) -> None:
    import docx

    document = docx.Document()
    for number in range(size):
        document.add_heading(f"Section {number}", 1)
        for _ in range(4):
            document.add_paragraph("Payment is due within thirty days. " * 5).add_run(
                "合同"
            ).bold = True
            document.add_paragraph("Deliver the goods.", "List Number")
        for row in document.add_table(5, 4).rows:
            for cell in row.cells:
                cell.text = "收入"
    document.save(str(path))


def write_pptx(path: Path, size: int) -> None:
    import pptx

    deck = pptx.Presentation()
    for number in range(size):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = f"Topic {number}"
        slide.placeholders[1].text = "Revenue grew in every region.\n" * 6
        for cell in slide.shapes.add_table(5, 4, 0, 0, 10**6, 10**6).table.iter_cells():
            cell.text = "收入"
    deck.save(str(path))


def growth(folder: Path, size: int = 60) -> None:
    for kind, write in (("docx", write_docx), ("pptx", write_pptx)):
        small, large = folder / f"small.{kind}", folder / f"large.{kind}"
        write(small, size)
        write(large, 10 * size)
        # Ten small runs take about as long as a large one, so both meet the same noise.
        rounds = [(cpu_time([small] * 10) / 10, cpu_time([large])) for _ in range(GROWTH_ROUNDS)]
        ratio = statistics.median(tenfold / once for once, tenfold in rounds)
        print(f"{kind}: ten times the input takes {ratio:.1f} times the time")


def cpu_time(paths: list[Path]) -> float:
    convert, start = converter("doclane"), time.process_time()
    for path in paths:
        convert(str(path))
    return time.process_time() - start


def cold_start(folder: Path) -> None:
    write_docx(path := folder / "page.docx", 1)
    times = [usage_of_convert(path).cpu_seconds for _ in range(COLD_STARTS)]
    print(f"doclane convert on a small docx, cold: {statistics.median(times):.2f} s")


def main() -> None:
    if sys.argv[1:2] == ["--as"]:
        print(json.dumps(time_files(sys.argv[2], sys.argv[3:])))
        return
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="a folder of documents")
    for peer in PEERS:
        parser.add_argument(f"--{peer}", metavar="PYTHON", help=f"an interpreter that has {peer}")
    arguments = vars(parser.parse_args())
    peers = {peer: arguments[peer] for peer in PEERS if arguments[peer]}
    compare(arguments["corpus"], peers | {"libraries": sys.executable})
    with tempfile.TemporaryDirectory() as folder:
        growth(Path(folder))
        cold_start(Path(folder))


if __name__ == "__main__":
    main()
