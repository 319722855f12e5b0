"""Recognise the line that says what a table's figures count, such as "(in millions)"."""

import re

LONGEST_UNIT_LINE = 120  # characters

_SCALES = r"(?:thousand|million|billion|trillion|lakh|crore)s?"
_MONEY = r"(?:US\$|[$€£¥₹]|USD|EUR|GBP|RMB|CNY|JPY|HK\$|HKD|Rs\.?|dollars|euros|yen)"
_HAN_UNIT = r"(?:人民币|港币)?[十百千万亿]*(?:美元|港元|欧元|日元|元|股|吨)"
UNIT = re.compile(
    rf"""(?<![制位报设工理托购包标作在收款])单\s*位\s*(?:[:：]|均?[为是]) \s*
            (?![^\s，,；;]*(?:公司|局|厅|院|中心|大学|集团|委员会))
      | 單\s*位\s*[:：] | 币种\s*[:：] | 以{_HAN_UNIT}(?:为单位|列示) | [（(]{_HAN_UNIT}[)）]
      | \bin\s+(?:{_MONEY}\s*)?{_SCALES}\b | {_MONEY}\s*(?:{_SCALES}\b|['’]000|[mb]n?\))
      | \b{_SCALES}\s+of\s+(?:\w+\.?\w*\.?\s+)?(?:{_MONEY}|pounds|rupees|yuan)
      | (?:^|\()\s*(?:units?\s*:|in\s+(?:%|per\s?cent|{_MONEY})) | \(000s?\)
      | \b(?:amounts|figures|values)\s+(?:are\s+)?(?:expressed\s+|stated\s+)?in\s+(?:%|{_MONEY})""",
    re.VERBOSE | re.IGNORECASE,
)


def is_unit_line(text: str) -> bool:
    return len(text) <= LONGEST_UNIT_LINE and bool(UNIT.search(text))
