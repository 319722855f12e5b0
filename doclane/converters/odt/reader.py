"""Read an odt package."""

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive, local_name
from doclane.converters.common.flow.set_apart import with_headings
from doclane.converters.common.libreoffice import read_with_fallback
from doclane.converters.common.odf.content import open_content
from doclane.converters.common.odf.names import OFFICE, STYLE
from doclane.converters.common.odf.styles import styles_of
from doclane.converters.odt.changes import accept_deletions
from doclane.converters.odt.unseen import take_unseen
from doclane.document import Document


def read(file: InputFile, document: Document) -> None:
    read_with_fallback(_read_file, file, document)


def _read_file(file: InputFile, document: Document) -> None:
    with Archive(file.path) as archive:
        content, root, shared = open_content(archive, document, file)
        accept_deletions(root)
        unseen = take_unseen(root, shared, content.styles)
        body = with_headings(
            content.read(root.iterfind(OFFICE + "body/*/*")), content.settings.of, content.face_of
        )
        content.styles = styles_of(shared, shared)
        for running in shared.iterfind(f"{OFFICE}master-styles/{STYLE}master-page/{STYLE}*"):
            if running.get(STYLE + "display") != "false":
                is_header = local_name(running).startswith("header")
                content.margins.add_running(content.read(running), is_header)
        document.elements.extend(content.margins.around(body))
        document.elements.extend(unseen.take(document))
