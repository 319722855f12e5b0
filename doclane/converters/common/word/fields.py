"""Word's field codes and symbol fonts, as doc and RTF both hold them."""

import re

from doclane.converters.common.flow.blocks import Blocks
from doclane.converters.common.symbols import from_symbol_font
from doclane.converters.common.word.equation_field import circled_text, field_latex, ruby_of
from doclane.document import Document

# A link within the document is plain text, and its line is no emphasis.
LINK_STYLES = ("hyperlink", "internetlink", "超链接")
EQUATION_SKIPPED = "equation_skipped"
_SYMBOL = re.compile(
    r'\s*SYMBOL\s+(?:0[xX](?P<hex>[0-9a-fA-F]{2})|(?P<decimal>\d{1,3}))\b.*?\\f\s+"(?P<font>[^"]+)"'
)


def link_of(code: str) -> str | None:
    """None for other fields, and for links within the document."""
    found = re.match(r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s\\"]\S*))', code, re.IGNORECASE)
    if not found or (found[1] or found[2]).startswith("#"):
        return None
    anchor = re.search(r'\\l\s+"([^"]+)"', code)
    url = found[1] or found[2]
    return f"{url}#{anchor[1]}" if anchor else url


def draw_field(code: str, text: Blocks, document: Document) -> None:
    """Write what Word draws for the fields that store no result."""
    name, *arguments = code.split(maxsplit=2) or [""]
    if name.upper() == "EQ":
        if ruby := ruby_of(code):
            text.write(f"{ruby[0]}({ruby[1]})")
        elif circled := circled_text(code):
            text.write(circled)
        else:
            text.write(field_latex(code), ("math",))
    elif name.upper() in ("MACROBUTTON", "GOTOBUTTON"):
        text.write("".join(arguments[1:]).strip())
    elif symbol := _SYMBOL.match(code):
        number = int(symbol["hex"], 16) if symbol["hex"] else int(symbol["decimal"])
        text.write(from_symbol_font(chr(number), symbol["font"], document))


def warn_of_object(program: str, document: Document, page: int | None = None) -> None:
    if re.search("equation|mathtype|starmath", program, re.IGNORECASE):
        document.warn(EQUATION_SKIPPED, "An equation is kept only as a picture.", page)
    elif not re.search("paint|pbrush|photo|picture|clipart|image", program, re.IGNORECASE):
        message = f"An embedded object ({program.strip() or 'unnamed'}) is kept only as a picture."
        document.warn("embedded_object", message, page)


def paired_surrogates(text: str) -> str:
    """These formats count in UTF-16 units, so text is held one unit a character until written."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
