"""The `translate` operation: the same document in another language."""

from doclane.document import Notice
from doclane.operations.base import Operation, Work
from doclane.operations.translate.options import TranslateOptions


def run(work: Work, options: TranslateOptions) -> list[Notice]:
    from doclane.operations.translate.job import translate_file

    return translate_file(work, options)


OPERATION = Operation(
    summary="Translate a PDF, a scan or an Office file and keep its layout.",
    options=TranslateOptions,
    run=run,
    printed=None,
    queue="model",
    engines=("translate",),
    inputs=("glossary",),
)
