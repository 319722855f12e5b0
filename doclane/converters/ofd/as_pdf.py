"""Write the pages of an OFD file as a PDF, with their annotations and their outline."""

from collections.abc import Iterator
from pathlib import Path

import pikepdf
from pikepdf import Dictionary, Name, OutlineItem

from doclane.converters.common.archive import Node
from doclane.converters.common.limits import check_nesting
from doclane.converters.ofd.drawing import Canvas, Stock, placement
from doclane.converters.ofd.package import POINTS, Area, Body, Part, area, resources_in
from doclane.converters.ofd.paths import spelled

_WATERMARK = "/Artifact <</Type /Pagination /Subtype /Watermark>> BDC"


class PdfCopy:
    """A PDF that shows what the OFD file does. It is made to be read by PDFium, and not kept."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self._stock = pdf, Stock(pdf)
        self._indexes: dict[tuple[Body, str | None], int] = {}

    def skip_page(self) -> None:
        self._pdf.add_blank_page()

    def add_page(self, body: Body, entry: Node, page: Part | None) -> bool:
        """False if some of what the page shows is missing from the file."""
        self._indexes[body, entry.get("ID")] = len(self._pdf.pages)
        left, top, width, height = frame = body.page_area(page)
        canvas = Canvas(self._stock, dict(body.resources))
        flip = spelled(POINTS, 0, 0, -POINTS, -left * POINTS, (top + height) * POINTS)
        canvas.operations.append(f"{flip} cm")
        for layer in _with_templates(body, page):
            canvas.lacks_something |= layer is None
            if layer:
                canvas.resources |= resources_in(layer, "PageRes")
                for content in layer.all("Content"):
                    canvas.draw(content)
        annotations = list(body.annotations(entry.get("ID")))
        for annotation in annotations:
            _draw_annotation(annotation, canvas)
        added = self._pdf.add_blank_page().obj
        added.MediaBox = [0, 0, width * POINTS, height * POINTS]
        added.Contents = self._pdf.make_stream("\n".join(canvas.operations).encode())
        added.Resources = canvas.used
        holders = [*annotations, *([page.root] if page else [])]
        added.Annots = [self._pdf.make_indirect(n) for h in holders for n in _notes(h, frame)]
        return not canvas.lacks_something

    def add_outline(self, body: Body) -> None:
        def items(parent: Node, depth: int) -> Iterator[OutlineItem]:
            check_nesting(depth)
            for node in parent.iterfind("{*}OutlineElem"):
                target = node.find("{*}Actions//{*}Dest")
                index = None if target is None else self._indexes.get((body, target.get("PageID")))
                item = OutlineItem(node.get("Title", ""), index)
                item.children.extend(items(node, depth + 1))
                yield item

        for outlines in body.main.all("Outlines"):
            with self._pdf.open_outline() as outline:
                outline.root.extend(items(outlines, 0))

    def save(self, path: Path) -> None:
        for font in self._stock.fonts.values():
            font.write()
        keep = pikepdf.StreamDecodeLevel.none
        self._pdf.save(path, compress_streams=False, stream_decode_level=keep, static_id=True)


def _with_templates(body: Body, page: Part | None) -> list[Part | None]:
    """In the order of drawing. None stands for a part that is missing."""
    under: list[Part | None] = []
    over: list[Part | None] = []
    for use in page.all("Template") if page else ():
        stated = body.templates.get(use.get("TemplateID"), use)
        is_over = use.get("ZOrder", stated.get("ZOrder")) == "Foreground"
        (over if is_over else under).append(body.main.open(stated.get("BaseLoc")))
    return [*under, page, *over]


def _draw_annotation(annotation: Node, canvas: Canvas) -> None:
    kind = annotation.get("Type")
    if kind in ("Link", "Highlight"):  # their frames and shades would pass for those of a table
        return
    for appearance in annotation.iterfind("{*}Appearance"):
        canvas.operations.append(f"q {placement(appearance)} {_WATERMARK * (kind == 'Watermark')}")
        canvas.draw(appearance)
        canvas.operations.append("EMC Q" if kind == "Watermark" else "Q")


def _notes(holder: Node, frame: Area) -> Iterator[Dictionary]:
    """The links to the web and the remark that a page or an annotation has."""

    def rectangle(*nodes: Node) -> list[float]:
        boxes = [box for node in nodes if (box := area(node.get("Boundary")))] or [(0, 0, 0, 0)]
        left = sum(box[0] for box in boxes) - frame[0]
        top = frame[1] + frame[3] - sum(box[1] for box in boxes)
        return [edge * POINTS for edge in (left, top - boxes[0][3], left + boxes[0][2], top)]

    appearance = holder.findall("{*}Appearance")
    for link in holder.iterfind(".//{*}Action/{*}URI"):
        owners = [node for node in link.iterancestors() if node.get("Boundary")]
        action = Dictionary(S=Name.URI, URI=link.get("URI", "").encode())
        yield Dictionary(Subtype=Name.Link, Rect=rectangle(*(owners or appearance)), A=action)
    remark = (holder.findtext("{*}Remark") or "").strip()
    if remark and holder.get("Type") not in ("Link", "Watermark"):
        yield Dictionary(Subtype=Name.Text, Rect=rectangle(*appearance), Contents=remark)
