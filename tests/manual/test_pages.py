"""The manual names what exists, and all of it."""

import json
import re
import tomllib
from typing import get_args

import pytest

from doclane.errors import ErrorCode
from doclane.jobs.task import Task
from doclane.operations.registry import OPERATIONS, operation_named
from tests.compatibility.surface import settings
from tests.manual.pages import PAGES, blocks, prose
from tests.support.deployment import ROOT


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def names_in(*pages):
    return {name for page in pages for name in re.findall(r"`(\w+)`", prose(page))}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES)
def test_data_examples_parse_and_tasks_are_valid(page):
    for language, code in blocks(page, "json", "toml"):
        fields = json.loads(code) if language == "json" else tomllib.loads(code)
        if "operation" in fields:
            task = Task.parse(fields)
            operation_named(task.operation).options.parse(task.options)


def test_the_chinese_readme_has_the_same_examples():
    def code(page):
        return [re.sub(r" +# .*", "", text) for _, text in blocks(page, "sh", "python", "cron")]

    assert code("README.zh.md") == code("README.md")


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_every_page_is_listed(readme):
    for page in (page for page in PAGES if page.startswith("docs/")):
        folder, _, name = page.rpartition("/")
        if folder == "docs" or name == "README.md":
            assert f"]({page})" in prose(readme).rpartition("\n## ")[2], page
        else:
            assert f"]({name})" in prose(f"{folder}/README.md"), page


def test_every_setting_error_and_option_is_described():
    assert settings() <= names_in("docs/settings.md")
    assert set(get_args(ErrorCode)) <= names_in("docs/errors.md")
    described = names_in(*(page for page in PAGES if page.startswith("docs/operations/")))
    for name in OPERATIONS:
        assert operation_named(name).options.model_fields.keys() <= described, name
