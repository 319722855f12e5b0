"""What is known of a format before its reader is loaded."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Format:
    """A kind of file: how to recognise it, what it is called, and which module reads it.

    A file is recognised by its bytes. Only text is recognised by its extension.
    """

    name: str  # `source.format` in the document
    reader: str  # a module under `doclane.converters` with `read(file, document)`
    media_type: str | None
    extensions: str  # separated by spaces, the usual one first
    text: bool = False  # text with one of the extensions is this format
    signature: bytes | None = None  # a regular expression for the first bytes
    zip_member: str | None = None  # a ZIP file with this member is this format
    zip_content_type: str | None = None  # a regular expression for [Content_Types].xml, lowered
    zip_mimetype: bytes | None = None  # sought in the member `mimetype`, or in the manifest
    ole_streams: tuple[str, ...] = ()  # an OLE file with one of these is this format
    picture: bool = False  # it can be previewed, and mapped by control points
    preload: bool = True  # false for a heavy reader, which a pool child loads only when needed

    @property
    def usual_extension(self) -> str:
        return self.extensions.split()[0]
