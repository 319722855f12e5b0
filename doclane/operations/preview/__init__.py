"""The `preview` operation: pictures of pages, for a viewer to draw boxes on."""

from doclane.converters.options import ConvertOptions
from doclane.document import Notice
from doclane.operations.base import Operation, Work


def run(work: Work, options: ConvertOptions) -> list[Notice]:
    from doclane.operations.preview.pictures import write_preview

    return write_preview(work, options)


OPERATION = Operation(
    summary="Draw the pages of a PDF, an image, an OFD or an Office file as pictures.",
    options=ConvertOptions,
    run=run,
    printed=None,
)
