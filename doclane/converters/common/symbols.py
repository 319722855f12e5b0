"""Turn the characters of symbol fonts into the Unicode characters that they show."""

import re

from doclane.converters.common.ooxml.part import Conversion
from doclane.document import Document

PRIVATE_BASE = 0xF000  # Office stores a symbol as its byte, or as its byte plus this
PRIVATE = re.compile("[\uf020-\uf0ff]")


def _table(rows: dict[int, str]) -> dict[int, str]:
    codes = {first + step: sign for first, signs in rows.items() for step, sign in enumerate(signs)}
    codes[0x20] = " "
    return codes | {PRIVATE_BASE + code: sign for code, sign in codes.items()}


# Each row gives the signs that follow one another from a code. Of the dingbat fonts, only the
# signs that carry meaning in documents are here: boxes, ticks, arrows, numbers and bullets.
SYMBOL_FONTS = {
    "Symbol": _table(
        {
            0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?",
            0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
            0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
            0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
            0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
            0xE0: "◊〈®©™∑",
            0xF1: "〉∫",
        }
    ),
    "Wingdings": _table(
        {
            0x21: "✏✂✁",
            0x28: "☎✆✉",
            0x3F: "✍",
            0x41: "✌👌👍👎☜☞☝☟✋☺😐☹",
            0x51: "✈☼",
            0x6C: "●❍■□□❑❒⬧⧫◆❖⬥⌧",
            0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
            0x9E: "·•▪○○○◉◎○▪☐",
            0xAA: "✦★✶✴✹✵",
            0xB2: "✧",
            0xD7: "⮘➢",
            0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳",
            0xFB: "✗✓☒☑",
        }
    ),
    "Wingdings 2": _table(
        {
            0x4F: "✗✓☒☑☒☒",
            0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
            0x95: "••●●○○○◉◉",
            0x9F: "▪■■■☐",
            0xEA: "★",
        }
    ),
    "Wingdings 3": _table({0x21: "←→↑↓", 0x70: "▲▼△▽◀▶◁▷", 0x7C: "◀▶"}),
    "Webdings": _table({0x33: "◀▶▲▼", 0x61: "✓", 0x63: "□", 0x67: "■", 0x6E: "●", 0x72: "✕"}),
    "Marlett": _table({0x61: "✓✓", 0x72: "✕"}),
}


def from_symbol_font(text: str, font: str, reporter: Document | Conversion) -> str:
    text = text.translate(SYMBOL_FONTS.get(font, {}))
    if PRIVATE.search(text):
        message = f"Signs of the font '{font}' have no known Unicode form and keep their codes."
        reporter.warn("unknown_symbol", message)
    return text


def from_private_codes(text: str, font: str, reporter: Document | Conversion) -> str:
    """For text in which the symbol font applies only to the private codes."""
    return PRIVATE.sub(lambda found: from_symbol_font(found[0], font, reporter), text)


def check_box(is_checked: bool, caption: str = "") -> str:
    return " ".join(["☒" if is_checked else "☐", *caption.split()])
