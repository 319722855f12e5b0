"""What text looks like when it is a label, a caption, a number or the end of a sentence."""

import re

CJK = "\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff"
_HAN_NUMBER = "[一二三四五六七八九十百零〇]+"
_ROMAN = "(?:[ivx]{1,5}|[IVX]{1,5})"
BULLETS = "•●○◦▪▫■◆◇♦♣►▶▸‣⁃∙·➢➤✓✔✗✘□☐☑☒◉❖\ue000-\uf8ff"

WIDE = re.compile(f"[{CJK}]")
FIELD = re.compile(r"[\u4e00-\u9fff][\u4e00-\u9fff 、/]{1,16}[：:]")  # a Chinese form's label
FILLED_FIELD = re.compile(r"(?!其中)([^\W\d][^:：]{1,24})(?:：|: ) ?\S")  # a label and its value
_WIDE_RUN = re.compile(f"[{CJK}]+")
BULLET = re.compile(rf"(?:[{BULLETS}]\s*|[-–—*]\s+)(?=\S)")
NUMBERED = re.compile(
    rf"""(?:
        (?: \d{{1,3}}[.)] | [a-zA-Z][.)] | {_ROMAN}[.)]
          | \( (?: \d{{1,3}} | [a-zA-Z] | {_ROMAN} ) \) ) (?: \s+ | (?=[{CJK}]) )
      | \d{{1,3}}\. (?=[A-Z][a-z])
      | (?: (?:\d{{1,3}}|{_HAN_NUMBER})[、．）]
          | [（(] (?:\d{{1,3}}|{_HAN_NUMBER}) [）)] (?![,.;)]|[:：]\ ?\d)
          | （?[a-z]） | [①-⒛] ) \s* (?!\d+、)
      | (?: [［\[]\ ?\d{{1,3}}\ ?[\]］] ) (?: \s+ | (?=[{CJK}]|[A-Z][a-z.]) )
    )(?=\S)""",
    re.VERBOSE,
)
LONE_LABEL = re.compile(
    rf"[{BULLETS}\ufffdo*†‡–—-]|[(\[（]?(?:\d{{1,3}}(?:\.\d{{1,2}})*|[a-zA-Z]|{_ROMAN})[.)\]、）]"
    rf"|[（(]?{_HAN_NUMBER}[、）)]"
)
SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.?")
CAPTION = re.compile(
    r"""(?! [a-z]+[\dA-Z] )  # the name of a file, a package or a measure
        (?: (?i: fig(?:ure|ura|\.)? | tab(?:le|elle|la|leau|\.|(?=\ \d+[.-]\d))
               | abb(?:ildung|\.) | chart | exhibit | graph | diagram | scheme | plate | listing
               | algorithm | photo | map )
            \s* (?: [A-Z]?[.-]?\d+ (?:[.\-–]\d+)* [a-z]? | \b[IVX]+ | \b[A-Z]
                  | \(\d+(?=\)[:.]) ) \b
            (?! [.\-–]\d | \s*, | (?<!\(\d)(?<!\(\d\d)\s*\) | \s+[a-z] )
          | [附续]?(?:图表|图|表|圖|算法(?=\ ?\d)) \s*
            (?: (?:[A-Z](?:[.\-－]\ ?)?)? \d+ (?:[.\-－]\d+)* | [一二三四五六七八九十]+ )
            (?! \d | 所示 | 中 | 显示 | 给出 | 列出 | 为 | 是 | 可
              | 和 | 与 | 及 | 的 | 表明 | \w\w了 ) )""",
    re.VERBOSE,
)
SOURCE_NOTE = re.compile(r"(?i:sources?|notes?)\s*[:.]|(?:资料|数据)?来源|注[:：]")
NUMBER = re.compile(r"[-−–+(<>~≈$€£¥]*\s?\d[\d\s.,:/%)±×xkKMB*†‡-]*|[-–—]+|[nN]/?[aA]")
ORNAMENTS = " \u3000-‐–—―−－─|｜·•・~～"  # round a page's number
_ORNAMENTS = rf"[{re.escape(ORNAMENTS)}\s]*"
_PAGE = r"(?:p ?a ?g ?e|p\.|seite|第|页码?[:：]?)"  # Word spaces the letters of "Page"
_OF_PAGES = r"(?:of|[/／]|von|/?共)\s*\d{1,4}\s*[页頁]?"
PAGE_NUMBER = re.compile(
    rf"(?i){_ORNAMENTS}(?:共\s*\d{{1,4}}\s*[页頁][\s,，]*)?(?:{_PAGE}[\s|]*)?"
    rf"(?:\d{{1,4}}|[ivxl]{{1,6}}|[Ⅰ-Ⅻⅰ-ⅻ])\s*(?:[页頁]|\|\s*{_PAGE})?"
    rf"(?:[\s,，]*{_OF_PAGES})?{_ORNAMENTS}"
)
LEADER = re.compile(r"(?:[.·…_] ?){4,}\s*(?:\d{1,4}|[ivxl]{1,6}|[IVX]{1,5})$")
SENTENCE_END = re.compile(r"[.!?:。．！？：；…][\"'”’)）\]」』]*(?:(?<=\D.)\d{1,3})?$")
# Words, and not a line of code, a formula, a term in Chinese text or an item after its letter.
MID_SENTENCE = re.compile(r"[a-z]{2,}[,.;)]?(?: [\w’'“”-]+[,.;)]?){3}")
EQUATION_NUMBER = re.compile(r"[(（][A-Z]?\.?\d{1,3}(?:[.\-]\d{1,3})*[a-z]?[)）]")


def ends_sentence(text: str) -> bool:
    return bool(SENTENCE_END.search(text[-8:]))


def length_in_letters(text: str) -> int:
    """A Chinese character takes the room of two letters."""
    return len(text) if text.isascii() else 2 * len(text) - len(_WIDE_RUN.sub("", text))
