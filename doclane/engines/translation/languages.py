"""Language tags: their names and scripts, and telling them from text."""

import re
import unicodedata
from collections import Counter
from functools import cache
from typing import NamedTuple


class Language(NamedTuple):
    """A language's name, its script and its FLORES code."""

    name: str
    script: str
    flores: str  # the code that NLLB models know it by


_TABLE = """
af Afrikaans afr_Latn; ar Arabic arb_Arab; bg Bulgarian bul_Cyrl; bn Bengali ben_Beng;
ca Catalan cat_Latn; cs Czech ces_Latn; da Danish dan_Latn; de German deu_Latn;
el Greek ell_Grek; en English eng_Latn; es Spanish spa_Latn; et Estonian est_Latn;
fa Persian pes_Arab; fi Finnish fin_Latn; fr French fra_Latn; ga Irish gle_Latn;
he Hebrew heb_Hebr; hi Hindi hin_Deva; hr Croatian hrv_Latn; hu Hungarian hun_Latn;
id Indonesian ind_Latn; it Italian ita_Latn; ja Japanese jpn_Jpan; kk Kazakh kaz_Cyrl;
ko Korean kor_Hang; lt Lithuanian lit_Latn; lv Latvian lvs_Latn; ms Malay zsm_Latn;
nb Norwegian nob_Latn; nl Dutch nld_Latn; pl Polish pol_Latn; pt Portuguese por_Latn;
ro Romanian ron_Latn; ru Russian rus_Cyrl; sk Slovak slk_Latn; sl Slovenian slv_Latn;
sq Albanian als_Latn; sr Serbian srp_Cyrl; sv Swedish swe_Latn; sw Swahili swh_Latn;
th Thai tha_Thai; tl Tagalog tgl_Latn; tr Turkish tur_Latn; uk Ukrainian ukr_Cyrl;
ur Urdu urd_Arab; vi Vietnamese vie_Latn; zh Simplified_Chinese zho_Hans;
zh-Hant Traditional_Chinese zho_Hant
"""
LANGUAGES = {
    tag: Language(name.replace("_", " "), flores[-4:], flores)
    for tag, name, flores in map(str.split, _TABLE.split(";"))
}
_ALIASES = {
    **{language.name.lower(): tag for tag, language in LANGUAGES.items()},
    **dict.fromkeys(("chinese", "中文", "汉语", "简体中文", "cn"), "zh"),
    **dict.fromkeys(
        ("zh-hant", "zh-tw", "zh-hk", "zh-mo", "zt", "繁體中文", "繁体中文"), "zh-Hant"
    ),
    **dict.fromkeys(("英文", "英语", "englisch", "anglais", "inglés"), "en"),
    **dict.fromkeys(("日文", "日语", "日本語"), "ja"),
    **dict.fromkeys(("德文", "德语", "deutsch"), "de"),
    **dict.fromkeys(("法文", "法语", "français"), "fr"),
    **dict.fromkeys(("西班牙语", "español"), "es"),
    **dict.fromkeys(("俄文", "俄语", "русский"), "ru"),
    **dict.fromkeys(("韩文", "韩语", "한국어"), "ko"),
}
# The first word of a letter's Unicode name, where that is not its script's own.
_ALPHABETS = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "IDEOGRAPHIC": "CJK", "FULLWIDTH": "LATIN"}
_SCRIPT_ALPHABETS = {
    **dict.fromkeys(("Hans", "Hant", "Jpan"), "CJK"),
    "Latn": "LATIN",
    "Cyrl": "CYRILLIC",
    "Grek": "GREEK",
    "Hang": "HANGUL",
    "Thai": "THAI",
    "Arab": "ARABIC",
    "Hebr": "HEBREW",
    "Deva": "DEVANAGARI",
    "Beng": "BENGALI",
}
_ENGLISH_WORDS = re.compile(
    r"\b(?:the|and|with|that|this|from|which|your?|not|at|by)\b", re.IGNORECASE
)
ENGLISH_WORD_SHARE = 0.04
KANA_SHARE = 0.05
SAMPLE_CHARACTERS = 20_000
# Under this many letters the classifier is unreliable, and English is the better guess.
FEWEST_TO_CLASSIFY = 25

CJK = "\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff"
"""The ranges, for a character class, of what is written without spaces and one em wide."""
_CJK = re.compile(f"[{CJK}]")


def is_cjk(text: str) -> bool:
    """Of the first character."""
    return text >= "\u2e80" and _CJK.match(text) is not None


def language_tag(name: str) -> str | None:
    """The tag for a code or a name as people write it: "zh_CN", "en-US", "German", "中文"."""
    name = name.strip().lower().replace("_", "-")
    if not re.fullmatch(r"[a-z]{2}(-[a-z0-9]{2,4})*", name):
        return _ALIASES.get(name)
    parts = name.split("-")
    tag = _ALIASES.get("-".join(parts[:2])) or _ALIASES.get(parts[0], parts[0])
    return tag if tag in LANGUAGES else None


def alphabet_of(tag: str) -> str:
    return _SCRIPT_ALPHABETS[LANGUAGES[tag].script]


def alphabets(text: str) -> Counter[str]:
    """How much of the text is in each alphabet. A Chinese character counts as three letters."""
    found: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if alphabet := _alphabet(character):
            found[alphabet] += count * (3 if alphabet in ("CJK", "HANGUL") else 1)
    return found


@cache
def _alphabet(character: str) -> str | None:
    if not character.isalpha():
        return None
    word = re.split("[ -]", unicodedata.name(character, "CJK"))[0]
    return _ALPHABETS.get(word, word)


def _is_plainly_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text)
    found = [word.lower() for word in _ENGLISH_WORDS.findall(text)]
    accented = sum(not word.isascii() for word in words)
    return len(set(found)) > 1 and len(found) > ENGLISH_WORD_SHARE * len(words) + 3 * accented


def detect_language(text: str) -> str:
    step = len(text) // SAMPLE_CHARACTERS + 1
    text = " ".join(text[at : at + 200] for at in range(0, len(text), 200 * step))
    found = alphabets(text)
    commonest = max(found, key=found.__getitem__, default="LATIN")
    if commonest == "CJK":
        if 3 * len(re.findall("[\u3041-\u30fa]", text)) > KANA_SHARE * found["CJK"]:
            return "ja"
        simplified, traditional = (len(text.encode(name, "ignore")) for name in ("gb2312", "big5"))
        return "zh-Hant" if traditional > simplified else "zh"
    if commonest == "LATIN" and (found["LATIN"] < FEWEST_TO_CLASSIFY or _is_plainly_english(text)):
        return "en"
    import py3langid  # takes a second to load, so the plain cases are settled above

    ranked = ("nb" if tag == "no" else tag for tag, _ in py3langid.rank(text))
    return next((tag for tag in ranked if tag in LANGUAGES and alphabet_of(tag) == commonest), "en")
