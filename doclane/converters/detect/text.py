"""Tell text from other bytes, and one kind of text from another."""

import re

from doclane.converters.common.encoding import decode
from doclane.converters.registry import FORMATS

MOST_CONTROL_SHARE = 0.02  # random bytes have 0.1; text has a stray one at most
SNIFFED_CHARACTERS = 16384
FLAT = "single-file XML"  # an office file that is read once it is packed again
# The line before each message of a mailbox: it has a time or a year, and a header follows it.
MBOX_SEPARATOR = r"From \S[^\r\n]{0,200}\d(?::\d|\d\d)\d[^\r\n]{0,40}(?:\r\n?|\n)(?=[\w-]+:)"

_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_BY_EXTENSION = {
    extension: format.name
    for format in FORMATS.values()
    if format.text
    for extension in format.extensions.split()
}

_PROLOGUE = r"(?:\s|<\?.*?>|<!--.*?-->)*+"
_HTML_PAGE = _PROLOGUE + r"<(!doctype\s+html|html|head|body)[\s>]"
_HTML_FRAGMENT = _PROLOGUE + r"<(table|div|p|h[1-6]|meta|style|title|[ou]l|span|section)[\s>]"
_ROOT = _PROLOGUE + r"<(?:\w+:)?"
_OFFICE_XML = {
    "xls": _ROOT + r"Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet",
    FLAT: _ROOT + r"(wordDocument\s[^>]*/word/2003/wordml|package\s[^>]*/office/2006/xmlPackage"
    r"|document\s[^>]*mimetype=.application/vnd\.oasis\.opendocument)",
}
_DXF = r"(\s*999\s*[\r\n][^\r\n]*[\r\n])*\s*0\s*[\r\n]\s*SECTION\s*[\r\n]\s*2\s*[\r\n]"
_HEADER_BLOCK = r"(?:From \S+ .*\n)?((?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++)"
_MAIL_HEADERS = {"from", "to", "subject", "date"}
_TRANSPORT_HEADERS = {"mime-version", "message-id", "received", "return-path", "content-type"}
_MARKDOWN_SIGNS = (r"^#{1,6} \S.*\n\n", r"^```", r"\]\(\S+\)", r"^\|? ?:?-{3,}:? ?\|", r"\*\*\w")


def text_format(head: bytes, extension: str) -> str | None:
    """None if the bytes are not text."""
    text = _as_text(head)
    if text is None:
        return None
    text = re.sub(r"\r\n?", "\n", text).lstrip("\ufeff \t\n")
    named = _BY_EXTENSION.get(extension)
    if re.match(_DXF, text[:SNIFFED_CHARACTERS]):
        return "dxf"
    for key, root in _OFFICE_XML.items():
        if re.match(root, text, re.DOTALL):
            return key
    if re.match(_HTML_PAGE, text, re.IGNORECASE | re.DOTALL):
        return "html"
    if mail := _mail_format(text, extension):
        return "mbox" if _is_mailbox(text, extension) else mail
    if named in (None, "csv", "tsv") and re.match(_HTML_FRAGMENT, text, re.IGNORECASE | re.DOTALL):
        return "html"
    if extension in ("xls", "txt") and "\t" in text and _is_tabbed(text, extension):
        return "tsv"
    return named or _unnamed_format(text[:SNIFFED_CHARACTERS], head)


def _as_text(head: bytes) -> str | None:
    """None if there are too many control characters for text."""
    text = decode(head).rstrip("\0\x1a")  # padding, and the end mark of DOS
    is_text = text and len(_CONTROL.findall(text)) <= MOST_CONTROL_SHARE * len(text)
    return text if is_text else None


def _mail_format(text: str, extension: str) -> str | None:
    block = re.match(_HEADER_BLOCK, text + "\n")
    if not block:
        return None
    names = set(re.findall(r"^([\w-]+):", block[1].lower(), re.MULTILINE))
    is_mime = bool(names & _TRANSPORT_HEADERS)
    saved_page = "to" not in names and (
        "from" not in names or re.search(r"(?im)^from:.*saved by|^snapshot-content-loc", block[1])
    )
    if is_mime and (
        extension in FORMATS["mhtml"].extensions.split()
        or (saved_page and "mime-version" in names and extension != "eml")
    ):
        return "mhtml"
    if extension == "eml" or re.match(MBOX_SEPARATOR, text):
        return "eml" if is_mime or names & _MAIL_HEADERS else None
    # A memo also starts with "From:" and "To:", so a text file needs a mail program's headers.
    enough = 2 if is_mime else 5 if extension in _BY_EXTENSION else 3
    return "eml" if len(names & _MAIL_HEADERS) >= enough else None


def _is_mailbox(text: str, extension: str) -> bool:
    """A single message is often saved as .eml with the line that it had in its mailbox."""
    if not re.match(MBOX_SEPARATOR, text):
        return False
    return extension != "eml" or bool(re.search(r"\n\n" + MBOX_SEPARATOR, text))


def _is_tabbed(text: str, extension: str) -> bool:
    """Excel saves tab-separated values as .txt, and reporting systems save them as .xls."""
    from doclane.converters.common.delimited.separator import find_separator, is_table

    return find_separator(text, "\t") == "\t" and (extension == "xls" or is_table(text))


def _unnamed_format(text: str, head: bytes) -> str:
    if re.match(r"""[{\[]\s*["{\[]|<[?!\w]|#!""", text):  # JSON, XML or a script
        return "txt"
    signs = [bool(re.search(sign, text, re.MULTILINE)) for sign in _MARKDOWN_SIGNS]
    if signs[0] and any(signs[1:]):
        return "md"
    from doclane.converters.common.delimited.separator import looks_delimited

    return "csv" if looks_delimited(head) else "txt"
