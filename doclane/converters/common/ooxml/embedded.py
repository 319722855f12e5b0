"""Whole files inside a document: imported chunks, and objects such as a pasted workbook."""

from pathlib import PurePosixPath

from doclane.converters.common.flow.fitting import without_outline
from doclane.converters.common.ooxml.part import Part
from doclane.document.elements import Element, Formula
from doclane.errors import DoclaneError

_EQUATIONS = ("Equation.", "MathType")


def read_embedded(part: Part, id: str | None) -> list[Element]:
    """The elements of a file that the package holds, by whichever converter reads it."""
    conversion, name = part.conversion, part.target(id) or ""
    if name in conversion.embedded or not (data := part.data(id, "embedded file")):
        return []
    conversion.embedded.add(name)
    try:
        inner = conversion.file.convert_inner(data, PurePosixPath(name).name)
    except DoclaneError as error:
        if error.retryable:  # the machine's fault, and not the part's
            raise
        conversion.warn("unreadable_part", f"The embedded '{name}' is left out. {error.detail}")
        return []
    for warning in inner.warnings:
        conversion.warn(warning.code, f"In the embedded '{name}': {warning.message}")
    for element in inner.elements:
        element.page = element.bbox = None
    if inner.source.format in ("html", "mhtml"):  # Word does not show a page's <title>
        return [element for element in inner.elements if element.type != "title"]
    return inner.elements


def read_object(part: Part, id: str | None, program: str, as_icon: bool) -> list[Element]:
    """An OLE object's equation, or its tables and text. Without any, its preview stands for it."""
    conversion = part.conversion
    if part.url(id):
        message = f"An object ({program}) is only linked. Its preview stands for it."
        conversion.warn("linked_content", message)
        return []
    from doclane.converters.common.ole.pasted import pasted_content, shows_its_text

    is_package = (part.target(id) or "").lower().endswith((".xlsx", ".xlsm", ".docx", ".docm"))
    is_shown = shows_its_text(program) and not as_icon
    if is_package and is_shown:
        # Its headings and page furniture are not those of the document around it.
        return without_outline(read_embedded(part, id))
    if is_shown and (name := part.target(id) or "") not in conversion.embedded:
        conversion.embedded.add(name)
        data, file = part.data(id, "embedded object") or b"", conversion.file
        if elements := pasted_content(data, program, file, conversion.document, conversion.page):
            return elements
    if program.startswith(_EQUATIONS):
        from doclane.converters.common.ooxml.mathtype import object_latex

        if latex := object_latex(part.data(id, "equation") or b""):
            return [Formula(text=latex, metadata={"latex": True})]
        message = "An equation made with MathType or Equation Editor is given only as its picture."
    else:
        asset = part.asset(id, "embedded object") if conversion.file.options.images else None
        kept = f" Its data is in {asset}." if asset else ""
        message = f"An embedded object ({program or 'of unknown kind'}) was not read.{kept}"
    conversion.warn("embedded_object", message)
    return []
