"""What plainly is or is not a heading, so that the trees need not be asked."""

import re

from doclane.outline.entries import Entry
from doclane.outline.levels import APART
from doclane.outline.numbering import Scheme
from doclane.outline.siblings import is_sentence
from doclane.pages.headings.looks import Body, heads_slide
from doclane.pages.patterns import WIDE, length_in_letters
from doclane.pages.result import Block, PageResult

MAX_LETTERS = 180
MAX_LINES = 4
LONGEST_LABEL = 10  # Chinese characters before a colon; more lead to what follows
# Times the body's size.
LARGEST_PLAIN = 1.04
LARGEST_CODE = 1.15
LARGEST_ITEM = 1.2  # a line with a bullet is a list item up to this size

_STATEMENT = re.compile(
    r"(?i:theorem|lemma|proposition|corollary|definition|remark|claim|conjecture|assumption)"
    r" [A-Z]?\.?\d+(?:\.\d+)*[.:：]?(?: ?[(\[].*)?"
    r"|Proof(?: of .{1,40})?\.|(?i:key ?words|index terms):?"
)
_FILLED_FIELD = re.compile(
    r"[一-鿿 ]{0,8}(?:名\s*称|姓\s*名|地\s*址|电\s*话"
    r"|日\s*期|[编账代]\s*[号码]|号\s*码|识别号)[：:]\s*\S"
)
_SALUTATION_OR_COPYRIGHT = re.compile(r"Dear .{2,50}[,:]|尊敬的.{1,20}[：:]|©.*")
_SHORT_LEADER = re.compile(r"\. ?\. ?\d{1,4}$")


def may_be_heading(entry: Entry, block: Block, body: Body) -> bool:
    if block.lines > MAX_LINES or not entry.text:
        return False
    if block.kind == "code" and not entry.stated and block.size < LARGEST_CODE * body.size:
        return False
    is_text = not (entry.number or entry.stated) and _is_plain_text(entry, block, body)
    return not is_text and is_wording(entry)


def is_wording(entry: Entry) -> bool:
    """Whether it is a few words that could name something."""
    text = entry.text
    if len(text) > MAX_LETTERS or length_in_letters(text) > MAX_LETTERS:
        return False
    name = text[entry.number.end :] or text if entry.number else text
    least = 1 if entry.number and WIDE.match(name.strip()) else 2
    return sum(map(str.isalpha, name)) >= max(least, 0.3 * len(name))


def _is_plain_text(entry: Entry, block: Block, body: Body) -> bool:
    """A formula, a sentence in italics, or a piece of one in the body's own type."""
    if block.math:
        return True
    if block.kind == "heading" or not has_body_type(block, body) or entry.look.capitals:
        return False
    if block.italic:
        return block.text.endswith(".")
    is_running = block.lines > 1 or block.text[-1] in ".,;。，；" or block.text[0].islower()
    return is_running and block.font == body.font and not (block.underlined or block.centred)


def has_body_type(block: Block, body: Body) -> bool:
    is_alike = (block.bold, block.color) == (body.bold, body.color)
    return is_alike and block.size < LARGEST_PLAIN * body.size


def is_bulleted(block: Block) -> bool:
    return block.kind == "list_item" and not any(map(str.isalnum, block.label))


def certain(entry: Entry, page: PageResult, block: Block, body: Body) -> bool | None:
    """Whether one that may be a heading is one. None leaves it to the trees."""
    if block.kind == "heading" or block.engine:  # a layout or vision model has seen the page
        return block.kind == "heading"
    if _is_chinese_body_text(entry, block, body):
        return False
    if entry.stated and not is_sentence(entry.text):
        return True
    if _is_usual_name(page, block, body) or _is_slide_title(page, block):
        return True
    text = entry.text
    is_prose = text.endswith(("。", "；")) and is_sentence(text)
    is_no_name = _SHORT_LEADER.search(text[-9:]) or _SALUTATION_OR_COPYRIGHT.fullmatch(text)
    return False if is_prose or is_no_name or _is_part_of_text(block, body) else None


def _is_chinese_body_text(entry: Entry, block: Block, body: Body) -> bool:
    """Authors give it a heading's style for that style's numbers. "（一）总则。" is a name."""
    if not has_body_type(block, body) or block.font != body.font:
        return False
    text, number = entry.text, entry.number
    if not number and text.endswith("：") and len(text) > LONGEST_LABEL:
        return True
    is_name = number is not None and number.scheme < Scheme.ARABIC
    return not is_name and (text.endswith("。") or ("，" in text and block.full))


def _is_part_of_text(block: Block, body: Body) -> bool:
    """An item with a bullet, the name of a theorem, or a field of a form with its value."""
    if block.size >= LARGEST_ITEM * body.size:
        return False
    text = block.text
    return is_bulleted(block) or bool(_STATEMENT.fullmatch(text) or _FILLED_FIELD.match(text))


def _is_usual_name(page: PageResult, block: Block, body: Body) -> bool:
    """ "References" is a heading in the middle of its line, or in any type but the text's."""
    if not APART.fullmatch(block.text):
        return False
    is_centred = block.centred or abs(block.box.centre[0] - page.width / 2) < 2 * block.size
    return is_centred or (block.font != body.font and block.size > 0.95 * body.size)


def _is_slide_title(page: PageResult, block: Block) -> bool:
    """Its first text, if that is its largest, or a bold item that all the light ones are under."""
    if not heads_slide(page, block):
        return False
    texts = [other for other in page.blocks if other.kind in ("text", "list_item")]
    if len(texts) < 2 or texts[0] is not block:
        return False
    if not is_bulleted(block):
        return all(block.size > LARGEST_ITEM * other.size for other in texts[1:])
    items = [other for other in texts[1:] if other.kind == "list_item"]
    is_over_all = all(x.box.left > block.box.left + block.size and not x.bold for x in items)
    return block.bold and len(items) > 1 and is_over_all
