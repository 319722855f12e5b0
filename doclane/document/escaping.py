"""Keep a document's text from being taken for Markdown, HTML or a script."""

import re
from urllib.parse import quote

SAFE_SCHEMES = frozenset({"http", "https", "mailto", "ftp", "ftps", "tel"})

# Only what could be read as syntax is escaped, so that ordinary text stays easy to read.
MAY_BE_SYNTAX = re.compile(r"[\\`*_<&~$\]\[]")
# Each choice starts with its own character, which lets the search skip all others.
_SYNTAX = re.compile(r"\\|`|\*|_(?<![^\W_]_)|_(?![^\W_])|<(?![\s\d=])|<(?=\S*@)|&(?=#?\w+;|#?\w*$)")
_LINK_SYNTAX = re.compile(r"\][(:]|\[\^|^\s*\[[ xX]\]")
_BLOCK_START = re.compile(r"#{1,6}(?=\s|$)|[>|]|[-+](?=\s|$)|[-=:][-=:|\s]*$")
_NUMBER_START = re.compile(r"\d{1,9}(?=[.)](\s|$))")
_SCHEME = re.compile(r"([^/?#:]*):")


def paired_syntax(text: str, has_links: bool = False) -> str:
    """The characters that are syntax in this text only because it holds a pair of them."""
    paired = "[]" if has_links or ("[" in text and _LINK_SYNTAX.search(text)) else ""
    return paired + "~" * (text.count("~") > 1) + "$" * (text.count("$") > 1)


def escape_inline(text: str, paired: str | None = None) -> str:
    """`paired` comes from the whole block when `text` is only a part of it."""
    if not MAY_BE_SYNTAX.search(text):
        return text
    escaped = _SYNTAX.sub(lambda found: "\\" + found[0], text)
    for mark in paired_syntax(text) if paired is None else paired:
        escaped = escaped.replace(mark, "\\" + mark)
    return escaped


def escape_line_start(line: str) -> str:
    line = line.strip(" \t")
    if line[:1].isalpha():
        return line
    if _BLOCK_START.match(line):
        return "\\" + line
    if number := _NUMBER_START.match(line):
        return f"{number[0]}\\{line[number.end() :]}"
    return line


def escape_math(latex: str) -> str:
    """A renderer that knows no math must find no markup in it either."""
    latex = re.sub(r"(?<!\\)\$", r"\\$", " ".join(latex.split()))
    return re.sub(r"<(?=\S)", "< ", latex).replace("](", "] (").replace("`", "'")


def fence_for(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def safe_url(url: str) -> str | None:
    """The URL fit for a link's target, or None if following it could run a script."""
    url = url.strip()
    scheme = _SCHEME.match(url)
    if not url or (scheme and scheme[1].lower() not in SAFE_SCHEMES):
        return None
    url = re.sub(r"""[\s\x00-\x1f()<>"'\\|`]""", lambda found: quote(found[0]), url)
    # A renderer decodes entities in a target, and "javascript&colon;" would get its scheme back.
    return re.sub(r"&(?=#?\w+;)", "%26", url)
