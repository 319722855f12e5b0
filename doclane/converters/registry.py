"""Which module reads which format. Modules are imported on first use."""

from importlib import import_module

from doclane.converters.base import Reader

READERS = {
    "docx": "docx.reader",
    "xlsx": "xlsx.reader",
    "xls": "xls.reader",
    "ods": "ods.reader",
    "pptx": "pptx.reader",
    "pdf": "pdf.reader",
    "doc": "doc.reader",
    "ppt": "ppt.reader",
    "rtf": "rtf.reader",
    "odt": "odt.reader",
    "odp": "odp.reader",
    "html": "html.reader",
    "epub": "epub.reader",
    "md": "markdown.reader",
    "eml": "mail.reader",
    "mhtml": "mail.reader",
    "csv": "csv.reader",
    "tsv": "csv.reader",
    "txt": "txt.reader",
    "jpeg": "picture.reader",
    "png": "picture.reader",
    "webp": "picture.reader",
    "bmp": "picture.reader",
    "tiff": "picture.reader",
    "gif": "picture.reader",
    "dxf": "dxf.reader",
    "dwg": "dwg.reader",
    "audio": "recording.reader",
    "video": "recording.reader",
}


def reader_for(format: str) -> Reader:
    reader: Reader = import_module(f"doclane.converters.{READERS[format]}").read
    return reader
