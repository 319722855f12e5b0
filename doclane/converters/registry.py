"""Every format that Doclane reads. Readers are imported on first use."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from doclane.converters.format import Format

if TYPE_CHECKING:
    from doclane.converters.base import Reader

_OOXML = "application/vnd.openxmlformats-officedocument"
_ODF = "application/vnd.oasis.opendocument"
_PLAIN_EXTENSIONS = (
    "txt text log json jsonl ndjson xml yaml yml toml ini cfg conf rst tex srt vtt sql"
    " py js jsx ts tsx vue java kt c h cc cpp hpp cs go rs rb php swift sh bat ps1 css"
)

# A signature made of letters also asks for a byte that text cannot hold, since a CSV file may
# well start with "BM" or "ID3".
_PDF = rb"(\xef\xbb\xbf)?\s*%PDF-|.{1,1024}%PDF-\d\.\d\s*[\r\n].{0,256}?\d \d+ obj"
_BMP = rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0"
# These two are otherwise like a video. A file of the general brand names its codec among others.
_AVIF = rb"\0...ftyp(m[is]f1(....){1,6})?avi[fs]"
_HEIF = rb"\0...ftyp(hei[cxms]|hev[cx]|m[is]f1)"
_AUDIO = (
    rb"(RIF[FX]|RF64)....WAVE|fLaC[\0\x80]|ID3[\x02-\x04]\0|OggS\0(?!.{0,128}(theora|fishead))"
    rb"|\0...ftypM4[ABP] |FORM....AIF[FC]|#!AMR(-WB)?\n|caff\0\x01|\.snd\0"
    # MP3 and AAC without a tag start with a frame. FF FE is left out: it is UTF-16's mark.
    rb"|\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd][\x10-\xeb]|\xff[\xf0\xf1\xf8\xf9]"
)
_VIDEO = (
    rb"\0...(ftyp|moov|mdat|wide|free)"
    rb"|\x1a\x45\xdf\xa3|RIFF....AVI |OggS\0|FLV\x01"
    rb"|\0\0\x01[\xba\xb3]|\x30\x26\xb2\x75\x8e\x66\xcf\x11|G[\x00\x40].{186}(G.{187}){3}"
)

_picture = partial(Format, picture=True, preload=False)

# Where two signatures match a file, the earlier one wins.
# fmt: off
_FORMATS = [
    Format("docx", "docx.reader", f"{_OOXML}.wordprocessingml.document", "docx docm dotx dotm",
           zip_member="word/document.xml",
           zip_content_type=r"(wordprocessingml\.(document|template)"
                            r"|ms-word\.\w+\.macroenabled\w*)\.main\+xml"),
    Format("xlsx", "xlsx.reader", f"{_OOXML}.spreadsheetml.sheet", "xlsx xlsm xltx xltm",
           zip_member="xl/workbook.xml",
           zip_content_type=r"(spreadsheetml\.(sheet|template)"
                            r"|ms-excel\.\w+\.macroenabled)\.main\+xml"),
    Format("xlsb", "xlsb.reader", "application/vnd.ms-excel.sheet.binary.macroenabled.12", "xlsb",
           zip_member="xl/workbook.bin", preload=False),
    Format("xls", "xls.reader", "application/vnd.ms-excel", "xls xlt",
           ole_streams=("Workbook", "Book")),
    Format("ods", "ods.reader", f"{_ODF}.spreadsheet", "ods ots",
           zip_mimetype=b"opendocument.spreadsheet"),
    Format("pptx", "pptx.reader", f"{_OOXML}.presentationml.presentation", "pptx pptm ppsx potx",
           zip_member="ppt/presentation.xml",
           zip_content_type=r"(presentationml\.\w+|ms-powerpoint\.\w+\.macroenabled)\.main\+xml"),
    Format("pdf", "pdf.reader", "application/pdf", "pdf", signature=_PDF),
    Format("ofd", "ofd.reader", "application/ofd", "ofd", zip_member="OFD.xml", preload=False),
    Format("doc", "doc.reader", "application/msword", "doc dot", ole_streams=("WordDocument",)),
    Format("ppt", "ppt.reader", "application/vnd.ms-powerpoint", "ppt pps pot",
           ole_streams=("PowerPoint Document",)),
    Format("rtf", "rtf.reader", "application/rtf", "rtf", signature=rb"(\xef\xbb\xbf)?\s*\{\\rtf"),
    Format("odt", "odt.reader", f"{_ODF}.text", "odt ott", zip_mimetype=b"opendocument.text"),
    Format("odp", "odp.reader", f"{_ODF}.presentation", "odp otp",
           zip_mimetype=b"opendocument.presentation"),
    Format("html", "html.reader", "text/html", "html htm xhtml shtml", text=True),
    Format("epub", "epub.reader", "application/epub+zip", "epub",
           zip_member="META-INF/container.xml", zip_mimetype=b"application/epub+zip"),
    Format("md", "markdown.reader", "text/markdown", "md markdown mdown mkd mdx", text=True),
    # Mail is recognised by its headers, in detect/text.py.
    Format("eml", "mail.reader", "message/rfc822", "eml"),
    Format("mhtml", "mail.reader", "multipart/related", "mhtml mht"),
    Format("mbox", "mail.mbox", "application/mbox", "mbox mbx"),
    Format("msg", "mail.reader", "application/vnd.ms-outlook", "msg",
           ole_streams=("__properties_version1.0",)),
    # Any ZIP file that is no document's package, in detect/identify.py.
    Format("zip", "zip.reader", "application/zip", "zip", signature=rb"PK\x05\x06"),
    Format("csv", "csv.reader", "text/csv", "csv", text=True),
    Format("tsv", "csv.reader", "text/tab-separated-values", "tsv tab", text=True),
    Format("txt", "txt.reader", "text/plain", _PLAIN_EXTENSIONS, text=True),
    _picture("jpeg", "picture.reader", "image/jpeg", "jpg jpeg", signature=rb"\xff\xd8\xff"),
    _picture("png", "picture.reader", "image/png", "png", signature=rb"\x89PNG"),
    _picture("webp", "picture.reader", "image/webp", "webp", signature=rb"RIFF....WEBP"),
    _picture("bmp", "picture.reader", "image/bmp", "bmp", signature=_BMP),
    _picture("tiff", "picture.reader", "image/tiff", "tiff tif", signature=rb"II[*+]\0|MM\0[*+]"),
    _picture("gif", "picture.reader", "image/gif", "gif",
             signature=rb"GIF8[79]a.{0,8}[\x00-\x08\x80-\xff]"),
    _picture("avif", "picture.reader", "image/avif", "avif", signature=_AVIF),
    _picture("heif", "picture.reader", "image/heic", "heic heif hif", signature=_HEIF),
    Format("dxf", "dxf.reader", "image/vnd.dxf", "dxf", signature=rb"AutoCAD Binary DXF\r\n\x1a"),
    Format("dwg", "dwg.reader", "image/vnd.dwg", "dwg", signature=rb"AC(10\d\d|[12]\.\d\d?)\0"),
    Format("audio", "recording.reader", None, "mp3 wav m4a flac ogg", signature=_AUDIO,
           preload=False),
    Format("video", "recording.reader", None, "mp4 mov mkv webm avi", signature=_VIDEO,
           preload=False),
]
# fmt: on

FORMATS = {format.name: format for format in _FORMATS}
PICTURES = {format.name: format for format in _FORMATS if format.picture}


def reader_for(format: str) -> "Reader":
    reader: Reader = import_module(f"doclane.converters.{FORMATS[format].reader}").read
    return reader
