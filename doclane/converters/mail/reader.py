"""Mail messages, also as Outlook saves them, and web pages saved as MHTML."""

import posixpath
import re
from email import errors
from email.message import Message
from itertools import groupby
from urllib.parse import unquote

from doclane.converters.base import InputFile
from doclane.converters.common.encoding import decode
from doclane.converters.common.html.page import HtmlContext, read_page
from doclane.converters.common.members import Member, listed
from doclane.converters.mail.mime import (
    children,
    content,
    file_name,
    header_text,
    parse_message,
    subject_of,
)
from doclane.converters.mail.outlook import parse_outlook
from doclane.document import Document
from doclane.document.elements import Element, Paragraph, Title

SHOWN_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date")
MAX_QUOTE_DEPTH = 20
_BODY_TYPES = (
    "text/html",
    "text/plain",
    "text/rtf",
    "message/delivery-status",
    "text/rfc822-headers",
)
_WRAPPED = ("pkcs7-mime", "x-pkcs7-mime", "pgp-encrypted", "ms-tnef")
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature", "pgp-keys", "applefile")
_CUT_SHORT = (errors.CloseBoundaryNotFoundDefect, errors.InvalidBase64LengthDefect)


def read(file: InputFile, document: Document) -> None:
    is_outlook = file.format == "msg"
    message = parse_outlook(file.path) if is_outlook else parse_message(file.path.read_bytes())
    reader = _MimeReader(message, file, document)
    if file.format == "mhtml":
        reader.read_saved_page()
    else:
        reader.read_mail()
    if any(isinstance(defect, _CUT_SHORT) for part in message.walk() for defect in part.defects):
        document.warn("truncated", "The message is cut short, so its last part may be incomplete.")


class _MimeReader:
    """Reads the parts of a mail or a saved page into elements."""

    def __init__(self, message: Message, file: InputFile, document: Document) -> None:
        self._message, self._file, self._document = message, file, document
        self._charset = next(filter(None, message.get_charsets()), None)
        self._context = HtmlContext(document, file.options.images, self._embedded)
        self._shown: set[int] = set()  # the parts that a page has taken as pictures
        self._location = ""
        self._addressed: dict[str, Message] = {}
        for part in message.walk():
            if identifier := part.get("Content-ID", "").strip("<> \t\r\n"):
                self._addressed.setdefault(f"cid:{identifier}", part)
            if location := self._location_of(part):
                self._addressed.setdefault(location, part)

    def read_mail(self) -> None:
        elements = self._document.elements
        if subject := self._header("Subject"):
            elements.append(Title(text=subject))
        lines = [f"{name}: {value}" for name in SHOWN_HEADERS if (value := self._header(name))]
        if lines:
            elements.append(Paragraph(text="\n".join(lines), metadata={"role": "mail_headers"}))
        parts = _leaves(self._message)
        bodies = {id(part): part for part in parts if self._is_body(part)}
        for part in bodies.values():
            elements.extend(self._body(part))
        for part in parts:
            if id(part) not in bodies and id(part) not in self._shown:
                self._attachment(part)

    def read_saved_page(self) -> None:
        """Excel saves a frame for each sheet, and browsers one for each inline frame."""
        parts = [part for part in self._message.walk() if not part.is_multipart()]
        pages = [part for part in parts if part.get_content_subtype() in ("html", "xhtml+xml")]
        for index, page in enumerate(pages or parts[:1]):
            self._location = self._location_of(page)
            is_online = self._location.startswith(("http:", "https:"))
            self._context.base_url = self._location if is_online else ""
            self._document.elements.extend(self._body(page, titled=index == 0))

    def _header(self, name: str) -> str:
        values = self._message.get_all(name, [])
        return ", ".join(header_text(value, self._charset) for value in values)

    def _location_of(self, part: Message) -> str:
        return unquote(header_text(part.get("Content-Location", ""), self._charset))

    def _embedded(self, url: str) -> bytes | None:
        beside = posixpath.join(posixpath.dirname(self._location), url)
        for address in (url, self._context.absolute(url), beside):
            if (part := self._addressed.get(unquote(address))) is not None:
                self._shown.add(id(part))
                return content(part)
        return None

    def _is_body(self, part: Message) -> bool:
        if part.get_content_maintype() == "multipart":
            return True  # its boundary is missing, so all it has is text
        attached = part.get_content_disposition() == "attachment" or file_name(part, self._charset)
        return part.get_content_type() in _BODY_TYPES and not attached

    def _body(self, part: Message, titled: bool = False) -> list[Element]:
        if part.is_multipart():  # a delivery report: blocks of fields
            blocks = (map(": ".join, block.items()) for block in children(part))
            return _plain_text("\n\n".join(map("\n".join, blocks)))
        if part.get_content_subtype() == "rtf":
            body = self._file.convert_inner(content(part), "body.rtf")
            self._document.warnings += body.warnings
            return body.elements
        data, charset, chosen = (
            content(part),
            part.get_content_charset(),
            self._file.options.encoding,
        )
        if "html" in part.get_content_subtype():
            markup = decode(data, self._document, chosen=chosen, declared=charset)
            return read_page(markup, self._context, titled)
        text = "\n".join(decode(data, self._document, chosen=chosen, declared=charset).splitlines())
        if str(part.get_param("format")).lower() == "flowed":  # RFC 3676
            joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"(?<![\n>])(?<!\n--) \n>* ?(?=[^\n>])", joint, text)
        return _plain_text(text)

    def _attachment(self, part: Message) -> None:
        data, subtype = content(part), part.get_content_subtype()
        is_message = part.get_content_maintype() == "message"
        name = file_name(part, self._charset) or (subject_of(data) if is_message else "")
        suffix = ".eml" if is_message else posixpath.splitext(name)[1]
        is_kept = self._file.options.images or part.get_content_maintype() != "image"
        asset = self._document.add_asset(data, suffix or subtype) if is_kept else None
        self._document.elements.append(listed(name or part.get_content_type(), asset))
        if subtype in _WRAPPED:
            message = "Part of the message is encrypted or wrapped; it is kept as an attachment."
            self._document.warn("unreadable_part", message)
        elif self._file.options.attachments and subtype not in _SIGNATURES:
            extension = ".eml" if is_message and not name.lower().endswith(".eml") else ""
            self._file.members.append(Member(name, lambda: [data], extension))


def _leaves(part: Message) -> list[Message]:
    """The parts to show. Of alternative bodies, only the richest is among them."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return [part]
    groups = [_leaves(child) for child in children(part)]
    if part.get_content_subtype() == "alternative" and groups:
        best = max(groups, key=_richness)
        groups = [group for group in groups if group is best or not _richness(group)]
    return [leaf for group in groups for leaf in group if not _is_blank(leaf)]


def _richness(parts: list[Message]) -> int:
    types = {part.get_content_type() for part in parts if not _is_blank(part)}
    return 2 if "text/html" in types else int("text/plain" in types)


def _is_blank(part: Message) -> bool:
    return part.get_content_maintype() == "text" and not content(part).strip()


def _plain_text(text: str) -> list[Element]:
    """Paragraphs between blank lines, in quotes as deep as their marks."""
    elements: list[Element] = []
    lines = re.findall(r"^((?:> ?)*)(.*)", text, re.MULTILINE)
    for depth, group in groupby(lines, lambda line: line[0].count(">") if line[1].strip() else -1):
        if depth >= 0:
            paragraph = Paragraph(text="\n".join(line.rstrip() for _, line in group).strip())
            if depth:
                paragraph.metadata["quote"] = min(depth, MAX_QUOTE_DEPTH)
            elements.append(paragraph)
    return elements
