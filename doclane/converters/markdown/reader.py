"""Read a Markdown file, and its front matter as code."""

import re

from doclane.converters.base import InputFile
from doclane.converters.common.encoding import decode
from doclane.converters.common.html.context import HtmlContext
from doclane.converters.common.html.markdown import read_markdown
from doclane.document import Document
from doclane.document.elements import Code

_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)


def read(file: InputFile, document: Document) -> None:
    text = decode(file.path.read_bytes(), document, chosen=file.options.encoding)
    text = re.sub(r"\r\n?", "\n", text)
    if front := _FRONT_MATTER.match(text):
        document.elements.append(Code(text=front[1], metadata={"language": "yaml"}))
        text = text[front.end() :]
    document.elements.extend(read_markdown(text, HtmlContext(document, file.options.images)))
