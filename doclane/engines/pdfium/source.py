"""Open a PDF, and hand out its pages without keeping them all in memory."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple, Self

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.engines.pdfium.damage import has_broken_decrypted_stream, has_broken_stream
from doclane.engines.pdfium.generic_fonts import straighten_generic_fonts
from doclane.engines.pdfium.native import LOCK
from doclane.engines.pdfium.repair import lacks_end, with_new_trailer
from doclane.engines.pdfium.substitutes import install_substitutes
from doclane.errors import DoclaneError

if TYPE_CHECKING:
    import pikepdf

PAGES_PER_OPENING = 200  # PDFium keeps every object that it has parsed until the file is closed
SEARCHED_BYTES = 8 << 20

_LAYER_KEY = re.compile(rb"/OC\s*(?:<<|\d+\s+\d+\s+R)")
_XFA_FORMS = (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND)

# It advises another build of PDFium. The PDF reader warns of an XFA form in the result instead.
logging.getLogger("pypdfium2._helpers.document").addFilter(
    lambda record: "XFA" not in record.getMessage()
)


class Objects(NamedTuple):
    """A file as pikepdf reads it."""

    pdf: "pikepdf.Pdf"
    pages: "list[pikepdf.Page]"


class PdfSource:
    """An open PDF. One that is cut short is read from a repaired copy."""

    def __init__(self, path: Path, name: str, password: str | None) -> None:
        self.path = path
        self.name = name
        self.password = password
        self._loaded = 0
        self._repaired: Path | None = None
        self._resources = ExitStack()
        self.while_open = ExitStack()  # is closed before `pdf` is, which may be more than once
        with LOCK:
            install_substitutes()
            straighten_generic_fonts()
            try:
                self.pdf = self._open()
            except DoclaneError:
                self._resources.close()
                raise
            self.page_count = len(self.pdf)
            self.has_xfa = self.pdf.get_formtype() in _XFA_FORMS
            self._is_sound = raw.FPDF_DocumentHasValidCrossReferenceTable(self.pdf)
        self.is_cut_short = bool(self._repaired or not self._is_sound) and lacks_end(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with LOCK, self._resources:
            self.while_open.close()
            self.pdf.close()

    @contextmanager
    def page(self, number: int) -> Iterator[pdfium.PdfPage]:
        """Holds PDFium's lock while the page is open."""
        with LOCK:
            self._loaded += 1
            if self._loaded % PAGES_PER_OPENING == 0:
                self.while_open.close()
                self.pdf.close()
                self.pdf = self._open()
            page = self.pdf[number - 1]
            try:
                yield page
            finally:
                page.close()

    @property
    def readable_path(self) -> Path:
        """The file, or its repaired copy, for other libraries to open."""
        return self._repaired or self.path

    @cached_property
    def may_be_damaged(self) -> bool:
        if not self._is_sound:
            return True
        if raw.FPDF_GetSecurityHandlerRevision(self.pdf) == -1:
            return has_broken_stream(self.path)
        import pikepdf

        try:
            with self.in_pikepdf() as decrypted:
                return has_broken_decrypted_stream(decrypted)
        except (pikepdf.PdfError, pikepdf.PasswordError):
            return True

    @cached_property
    def has_layered_forms(self) -> bool:
        """Whether a whole form may be optional content, of which PDFium's objects say nothing."""
        with self.path.open("rb") as stream:
            blocks = iter(partial(stream.read, SEARCHED_BYTES), b"")
            return any(map(_LAYER_KEY.search, blocks))

    @cached_property
    def objects(self) -> Objects | None:
        """To read, and to keep for one page only. None if pikepdf, which is stricter, fails."""
        import pikepdf

        self.while_open.callback(vars(self).pop, "objects", None)
        try:
            pdf = self.while_open.enter_context(self.in_pikepdf())
            return Objects(pdf, list(pdf.pages))
        except (pikepdf.PdfError, pikepdf.PasswordError):
            return None

    def in_pikepdf(self) -> "pikepdf.Pdf":
        """The same file opened again, for what PDFium cannot tell or write."""
        import pikepdf

        with warnings.catch_warnings(action="ignore"):  # of a password that it does not need
            return pikepdf.open(self.readable_path, password=self.password or "")

    def _open(self) -> pdfium.PdfDocument:
        try:
            pdf = pdfium.PdfDocument(self.readable_path, password=self.password)
        except pdfium.PdfiumError as error:
            if self.password and error.err_code == raw.FPDF_ERR_PASSWORD:
                return self._open_without_password(error)
            if error.err_code == raw.FPDF_ERR_FORMAT and not self._repaired:
                folder = self._resources.enter_context(TemporaryDirectory())
                self._repaired = with_new_trailer(self.path, Path(folder))
                if self._repaired:
                    return self._open()
            raise self._refusal(error) from None
        if pdf.get_formtype() in (raw.FORMTYPE_ACRO_FORM, raw.FORMTYPE_XFA_FOREGROUND):
            pdf.init_forms()
        return pdf

    def _open_without_password(self, error: pdfium.PdfiumError) -> pdfium.PdfDocument:
        """One password may be given for a whole batch, in which some files need none."""
        refusal = self._refusal(error)
        self.password = None
        try:
            return self._open()
        except DoclaneError:
            raise refusal from None

    def _refusal(self, error: pdfium.PdfiumError) -> DoclaneError:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            cause = "The password does not open" if self.password else "A password protects"
            detail = f"{cause} '{self.name}'. Give the right one in the 'password' option."
            return DoclaneError("password_required", detail)
        if error.err_code == raw.FPDF_ERR_SECURITY:
            detail = f"'{self.name}' is locked by a certificate or DRM. Save an unprotected copy."
            return DoclaneError("password_required", detail)
        detail = f"'{self.name}' is a damaged or incomplete PDF. Export or upload it again."
        return DoclaneError("corrupt_file", detail)
