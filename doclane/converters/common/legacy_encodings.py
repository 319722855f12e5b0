"""Choose among legacy encodings by which reading looks most like writing.

Statistical detectors need long texts, and a table of ten names is short. Each national standard
sets its common characters apart, though, and a wrong reading scatters over the rare ones.
"""

import re
from collections.abc import Callable
from functools import cache, partial

SAMPLE_RUNS, SEARCHED_RUNS, MAX_RUN_BYTES = 400, 20_000, 200
# What a character is worth.
FREQUENT, COMMON, UNUSUAL, RARE, INVALID = 1.3, 1.0, 0.3, -0.5, -3.0
BORROWED = 0.7
MIN_PLAUSIBLE = 0.55  # below this mean worth, the text is in some other encoding
MIN_BYTES_FOR_STATISTICS = 24
CLAIM_BONUS = 0.3
FOREIGN_HANDICAP = 0.15  # for encodings that Doclane's users seldom bring

# Bytes beyond ASCII, with their neighbours. No encoding here has a second byte below 0x30.
_RUN = re.compile(rb"[\x80-\xff](?:[0-~]{0,2}[\x80-\xff])*+[0-~]{0,3} ?")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_CJK_PUNCTUATION = frozenset("\u3000，。、；：？！“”‘’（）《》「」『』【】—…·・～￥％℃①②③④⑤")
_JOINING_SIGNS = frozenset("\xa0‘’–—…´·")  # those that may stand between two letters
_LEADING_SIGNS = _JOINING_SIGNS | frozenset("€“”„•°©«¿¡µ")  # and those that may stand before one
_SIGNS = _LEADING_SIGNS | frozenset("£¥¢®™§»±×²³½¼¾ºª")
_WESTERN_LETTERS = frozenset("àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþßœšž")
_CENTRAL_LETTERS = frozenset("áâăäąćçčďđéęěíîłľńňóôöőřśşšťţúůüűýźżž")
_FREQUENT_HANGUL = (
    "이다는의에을를하가고지한로서기사은도리자대시인수니습정일어아김박최명름번호스트파없있합용"
    "해나라전부상구으보주제장성적문동원공소화여과만내경계관국비신입연우위무개실결선드그할음된"
)


def guess_legacy(data: bytes, claim: str | None = None) -> str:
    runs = _sample(data)
    sample = b"\n".join(runs)
    weight = len(sample) - len(sample.decode("ascii", errors="ignore"))
    scores = {}
    for encoding, (worth, handicap) in _READINGS.items():
        text = f"\n{sample.decode(encoding, 'replace')}\n"
        scores[encoding] = _mean_worth(text, worth) - handicap + CLAIM_BONUS * (encoding == claim)
    best = max(scores, key=lambda encoding: scores[encoding])
    if scores[best] < MIN_PLAUSIBLE and weight >= MIN_BYTES_FOR_STATISTICS:
        from charset_normalizer import from_bytes

        if guess := from_bytes(data).best():
            return guess.encoding
    if best == "cp950" and not _decodes(data, best) and _decodes(data, "big5hkscs"):
        return "big5hkscs"
    return best


def _sample(data: bytes) -> list[bytes]:
    """Distinct stretches beyond ASCII, wherever in the file they stand."""
    runs: dict[bytes, None] = {}
    position = 0
    for _ in range(SEARCHED_RUNS):
        run = _RUN.search(data, position)
        if not run or len(runs) == SAMPLE_RUNS:
            break
        before = data[max(run.start() - 1, position) : run.start()]
        runs[before + run[0][:MAX_RUN_BYTES]] = None
        position = run.end()
    return list(runs)


def _decodes(data: bytes, encoding: str) -> bool:
    return "\ufffd" not in data.decode(encoding, errors="replace")


def _mean_worth(text: str, worth: Callable[[str, str], float]) -> float:
    total = length = 0.0
    for found in _NOT_ASCII.finditer(text):
        start, end = found.span()
        neighbours = text[start - 1] + text[end]
        invalid = found[0].count("\ufffd")
        total += worth(found[0].replace("\ufffd", ""), neighbours) + INVALID * invalid
        length += end - start
    return total / max(length, 1)


def _latin(alphabet: frozenset[str], run: str, neighbours: str) -> float:
    """Accented letters stand alone or in pairs, among plain ones."""
    touching = sum(map(str.isalpha, neighbours))
    if len(run) > 3 or (len(run) > 1 and not touching and not set(run) <= set("\xa0€£«»–°é")):
        return 0 if set(run.lower()) <= alphabet else RARE * len(run)  # it may list the letters
    # What follows could be the second byte of an ideograph.
    is_followed = neighbours[1] >= "@" and neighbours[1] != "|"
    signs = _JOINING_SIGNS if touching == 2 else _LEADING_SIGNS if is_followed else _SIGNS
    known = sum(char in signs or char.lower() in alphabet for char in run)
    one_case = len(run) == 1 or run.islower() or run.isupper()
    return (COMMON if one_case else UNUSUAL) * known + RARE * (len(run) - known)


def _cyrillic(run: str, neighbours: str) -> float:
    """Whole words in one case, or with a capital first."""
    word = run.strip("«»–—№\xa0")
    is_word = all("А" <= char <= "я" or char in "ёЁіїє" for char in word) and (
        word.islower() or word.istitle()
    )
    if any(map(str.isalpha, neighbours)):
        return RARE * len(run)  # no word mixes the two alphabets
    if not is_word:
        return 0
    return (FREQUENT if len(word) > 4 else UNUSUAL if len(word) < 3 else COMMON) * len(run)


def _eastern(language: str, run: str, neighbours: str) -> float:
    total = sum(_character_worth(language, char) for char in run)
    # An accent or a curly quote and the letter after it read as one ideograph inside a word.
    if len(run) == 1 and any(map(str.isalpha, neighbours)):
        return min(total, UNUSUAL)
    return total + (UNUSUAL if language == "korean" and " " in neighbours else 0)  # spaced words


@cache
def _character_worth(language: str, char: str) -> float:
    if char in _frequent(language):
        return FREQUENT
    if char in _CJK_PUNCTUATION:
        return COMMON
    standard, tiers = _TIERS[language]
    code = int.from_bytes(char.encode(standard, errors="ignore"))
    if not code and language == "simplified":  # GBK also holds the traditional forms
        return min(_character_worth("traditional", char), BORROWED)
    return next((worth for first, last, worth in tiers if first <= code <= last), RARE)


@cache
def _frequent(language: str) -> frozenset[str]:
    from charset_normalizer import constant

    if language == "japanese":
        return frozenset(constant.COMMON_JAPANESE_CHARACTERS) | set(map(chr, range(0x3041, 0x30FD)))
    if language == "korean":
        return frozenset(_FREQUENT_HANGUL)
    return frozenset(constant.COMMON_CHINESE_CHARACTERS)


# The standard that ranks a language's characters, and the ranges of its codes.
_TIERS = {
    "simplified": (
        "gb2312",
        ((0xB0A1, 0xD7FE, COMMON), (0xD8A1, 0xF7FE, UNUSUAL), (0xA1A1, 0xA3FE, UNUSUAL)),
    ),
    "traditional": (
        "cp950",
        ((0xA440, 0xC67E, COMMON), (0xC940, 0xF9D5, 0.0), (0xA140, 0xA343, UNUSUAL)),
    ),
    "japanese": (
        "cp932",
        (
            (0x889F, 0x9872, COMMON),
            (0x989F, 0xEEFF, 0.0),
            (0x8140, 0x879C, UNUSUAL),
            (0xA6, 0xDF, UNUSUAL),
        ),
    ),
    "korean": ("euc_kr", ((0xB0A1, 0xC8FE, COMMON),)),
}
# In the order in which they win a tie.
_READINGS: dict[str, tuple[Callable[[str, str], float], float]] = {
    "cp1252": (partial(_latin, _WESTERN_LETTERS), 0),
    "gb18030": (partial(_eastern, "simplified"), 0),
    "cp950": (partial(_eastern, "traditional"), 0),
    "cp932": (partial(_eastern, "japanese"), 0),
    "euc_jp": (partial(_eastern, "japanese"), FOREIGN_HANDICAP / 3),
    "cp949": (partial(_eastern, "korean"), FOREIGN_HANDICAP / 3),
    "cp1250": (partial(_latin, _CENTRAL_LETTERS), FOREIGN_HANDICAP / 3),
    "cp1251": (_cyrillic, FOREIGN_HANDICAP),
}
