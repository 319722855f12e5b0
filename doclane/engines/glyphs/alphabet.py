"""The characters that the model of shapes knows, and which of them look alike."""

import string
import unicodedata
from functools import cache

import numpy as np

OTHER = "\ufffd"  # any other script or sign
ALPHABET = (
    OTHER
    + string.digits
    + string.ascii_letters
    + string.punctuation
    + "ﬀﬁﬂﬃﬄ"
    + "àáâãäåæçèéêëìíîïñòóôõöøùúûüýßœšžčřěłńśźżąęğşðþÀÁÂÄÅÆÇÈÉÊÍÑÓÖØÚÜÞ"
    + "αβγδεζηθκλμνξπρστυφϕχψωΓΔΘΛΞΠΣΦΨΩ"
    + "бвгджзийклмнптфцчшщъыьэюяБДЖЗИЙЛЦЧШЩЫЭЮЯ"
    + "¿«»§¶†‡©®™°±×÷¼½¾¢£¥€₹₽₩‰•·…–—‘’“”′″"
    + "←→↑↓↔⇒⇔∀∂∃∅∇∈∉∑√∝∞∠∧∨∩∪∫≈≅≠≡≤≥≪≫⊂⊃⊆⊇⊕⊗⊥⟨⟩⌈⌉⌊⌋‖ℓ"
    + "■□▲△▶▼◆◇○★☆☑☒✓✗➢"
    + "。、《》「」【】"
)
# Cyrillic is there to be told from lies. A stray glyph like г or Ф is far more often Greek.
PRIORS = np.array([0.03 if "А" <= character <= "я" else 1 for character in ALPHABET], np.float32)

_GREEK_TWINS = str.maketrans("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEZHIKMNOPTYX")
# A character may be in several groups. Latin capitals count as small letters, because of fonts
# in small capitals, and accented letters as their plain ones.
_ALIKE = (
    "li1|!ıіιjℓ∣│丨ǀ",
    "l/∕⁄∫ł",
    "o0°○。∘◦◯οоσøθΘ∅º˚〇⊙",
    "-_–—−‐‑‒―─¯ˉ一ー~\u00ad",
    "~∼˜∽〜≃≈",
    ".·•∙⋅●▪■◼◾⚫・‧˙◆♦",
    ",'‘’‚′`´ʼʹ、ˊˋ¸",
    '"“”„″¨〃˝',
    "□☐◻❏❑❒▫口",
    "◇◊⋄",
    "*∗★☆⋆✱⁎",
    "^ˆ∧Λ",
    "x×χх✗✕✘κ",
    "+†十✝",
    "<⟨〈‹(≺",
    ">⟩〉›)≻▶➢►▸➤",
    "«《≪",
    "»》≫",
    "[⌈⌊「【〔(",
    "]⌉⌋」】〕)",
    "≤⩽≦",
    "≥⩾≧",
    "✓✔√",
    ":∶",
    "\\∖",
    "‖∥",
    "aαаª∝",
    "bβвьъßб",
    "cс⊂ς¢",
    "dðđ∂д",
    "eеεϵ∈є",
    "fƒſ∫",
    "gд",
    "hнηħ",
    "kкκ",
    "mмт",
    "nηпν∩π",
    "pрρþ",
    "rг",
    "sѕ",
    "tтτ⊤",
    "uυи∪μ",
    "vν∨υ˅ˇ",
    "wωш",
    "yуγυ",
    "zζ",
    "3зэ",
    "6б",
    "Δ△∆д",
    "Γг",
    "πΠп∏л",
    "Σ∑",
    "φΦϕф∅ø",
    "θΘϑ",
    "ψΨ",
)


@cache
def look_alikes(character: str) -> tuple[int, ...]:
    """The places in the alphabet of all that may rightly be seen in a glyph of this character.

    Empty if the model knows nothing like it.
    """
    plain = _plain(character)
    alike = {plain}.union(*(group for group in _ALIKE if plain in group or character in group))
    return tuple(
        place
        for place, known in enumerate(_plain_alphabet())
        if place and (known in alike or ALPHABET[place] in alike)
    )


@cache
def _plain_alphabet() -> list[str]:
    return [_plain(character) for character in ALPHABET]


def _plain(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character)
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    if len(bare) != 1 or bare == " ":
        return character
    bare = bare.translate(_GREEK_TWINS)
    return bare if "Α" <= bare <= "Ω" else bare.lower()
