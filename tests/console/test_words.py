"""Whatever the service can say by a code or a name, the console can say in both languages."""

import ast
import re
from typing import get_args

from doclane.errors import ErrorCode
from doclane.operations.registry import OPERATIONS, operation_named
from tests.support.deployment import ROOT

SOURCES = [path.read_text() for path in (ROOT / "doclane").rglob("*.py")]
CHINESE = re.compile("[一-龥]")


def warned_codes():
    """Those that the source writes out where it warns."""
    trees = (ast.parse(text) for text in SOURCES if "warn(" in text or "Notice(" in text)
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    warning = (c for c in calls if re.search(r"(\.warn|^Notice)$", ast.unparse(c.func)) and c.args)
    firsts = " ".join(ast.unparse(call.args[0]) for call in warning)
    return set(re.findall(r"'([a-z_]+)'", firsts))


def documented_codes():
    """Those in the manual's tables of warnings, which also have the codes that are computed."""
    manual = "\n".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    tables = re.findall(r"^\| (?:Warning \|.*|Code \| Mean.*)\n((?:\|.*\n)+)", manual, re.MULTILINE)
    cells = (row.split("|")[1] for table in tables for row in table.splitlines())
    return set(re.findall(r"`([a-z_]+)`", " ".join(cells)))


def test_every_code_has_a_title_and_advice_in_both_languages(words):
    """A new code goes in locales/en-codes.js and zh-codes.js."""
    warned, documented = warned_codes(), documented_codes()
    assert "damaged_file" in warned and {"derived_value", "number_changed"} <= documented
    codes = [f"error.{code}" for code in get_args(ErrorCode)]
    codes += [f"warning.{code}" for code in warned | documented]

    keys = [key for code in codes for key in (code, f"advice.{code}")]

    assert [key for key in keys if not words["en"].get(key)] == []
    assert [key for key in keys if not CHINESE.search(words["zh-Hans"].get(key, ""))] == []


def test_both_languages_have_the_same_words(words):
    english, chinese = words["en"], words["zh-Hans"]

    assert english.keys() == {key for key in chinese if not key.startswith(("about.", "help."))}
    for key, text in english.items():
        assert set(re.findall("{.*?}", text)) == set(re.findall("{.*?}", chinese[key]))


def test_every_stage_operation_and_option_has_its_chinese(words):
    stages = re.findall(r'(?:progress\.report|ask_all)\("(\w+)"', "".join(SOURCES))
    options = {name for one in OPERATIONS for name in operation_named(one).options.model_fields}
    offered = OPERATIONS.keys() - {"preview"}

    keys = {f"stage.{stage}" for stage in stages}
    keys |= {f"{kind}.{name}" for kind in ("operation", "about") for name in offered}
    keys |= {f"{kind}.{name}" for kind in ("option", "help") for name in options}

    assert keys - words["zh-Hans"].keys() == set()
