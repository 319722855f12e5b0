"""Read the text that an annotation draws, as a stamp or a signature box does."""

from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MAX_DEPTH = 8  # of forms in forms; a signature's text lies three deep


def appearance_text(pdf: pdfium.PdfDocument, page_index: int, annotation_index: int) -> str:
    """PDFium reads text only from a page, so the annotation is flattened onto an empty copy."""
    with closing(pdfium.PdfDocument.new()) as copy:
        copy.import_pages(pdf, [page_index])
        with closing(copy[0]) as page:
            for item in list(page.get_objects(max_depth=1)):
                page.remove_obj(item)
            page.gen_content()
            for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
                if index != annotation_index:
                    raw.FPDFPage_RemoveAnnot(page, index)
            if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) != raw.FLATTEN_SUCCESS:
                return ""
        with closing(copy[0]) as page, closing(page.get_textpage()) as text:
            return str(text.get_text_range()).replace("\ufffe", "-")


def draws_text(annotation: object) -> bool:
    count = raw.FPDFAnnot_GetObjectCount(annotation)
    return any(_has_text(raw.FPDFAnnot_GetObject(annotation, i), 0) for i in range(count))


def _has_text(item: object, depth: int) -> bool:
    kind = raw.FPDFPageObj_GetType(item)
    if kind != raw.FPDF_PAGEOBJ_FORM or depth > MAX_DEPTH:
        return bool(kind == raw.FPDF_PAGEOBJ_TEXT)
    count = raw.FPDFFormObj_CountObjects(item)
    return any(_has_text(raw.FPDFFormObj_GetObject(item, i), depth + 1) for i in range(count))
