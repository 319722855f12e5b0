"""The manual's pages, and their fenced examples."""

import re

from tests.support.deployment import ROOT

PAGES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md")
    for path in sorted(ROOT.glob(pattern))
]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    found = FENCE.findall((ROOT / page).read_text())
    return [(language, code) for language, code in found if language in languages]


def prose(page):
    return FENCE.sub("", (ROOT / page).read_text())
