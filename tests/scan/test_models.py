"""The optional models and engine.

DOCLANE_TEST_MODEL_DIR names a folder as `doclane models pull --paddleocr` leaves it, and
DOCLANE_TEST_PADDLEOCR_PYTHON an interpreter that has `doclane[paddleocr]`.
"""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from doclane.engines.ocr import published
from doclane.engines.ocr.orientation import page_turns
from doclane.engines.ocr.structure import find_cells
from doclane.errors import DoclaneError
from tests.scan.pages import NOTICE, NOTICE_TEXT, STOCK, Sheet, notice
from tests.support.documents import codes, texts


def stand_in(names, run, config):
    inputs = [SimpleNamespace(name=name) for name in names]
    return published.Model(SimpleNamespace(get_inputs=lambda: inputs, run=run), config)


def test_regions_of_the_layout_model_decide_what_text_is(convert, monkeypatch):
    def run(_, inputs):
        assert inputs["image"].shape == (1, 3, 800, 800)
        assert (inputs["image"].min(), inputs["image"].max()) == pytest.approx((0, 1), abs=0.05)
        assert inputs["scale_factor"][0] == pytest.approx([800 / 260, 800 / 900])
        rows = [[0, 0.3, 0, 0, 900, 260, 0], [1, 0.9, 80, 80, 500, 160, 1]]
        return [np.array(rows, np.float32), np.array([2]), None]

    steps = [
        {"type": "Resize", "target_size": [800, 800]},
        {"type": "NormalizeImage", "mean": [0, 0, 0], "std": [1, 1, 1]},
    ]
    config = {"Preprocess": steps, "label_list": ["image", "figure_title"]}
    model = stand_in(["im_shape", "image", "scale_factor"], run, config)
    monkeypatch.setattr(published, "optional_model", {published.LAYOUT: model}.get)
    document = convert(notice())
    assert [(e.type, e.text) for e in document.elements] == [("caption", NOTICE_TEXT)]
    assert not document.warnings


def test_tokens_of_the_table_model_become_cells_with_spans():
    listed = ["<tr>", "</tr>", "<td>", "<td", ">", "</td>", ' rowspan="2"']
    vocabulary = ["sos", "<tr>", "</tr>", "<td", ">", "</td>", ' rowspan="2"', "<td></td>", "eos"]
    tokens = ["<tr>", "<td", ' rowspan="2"', ">", "</td>", "<td></td>", "</tr>"]
    tokens += ["<tr>", "<td></td>", "</tr>", "eos", "<td></td>"]
    likelihoods = np.eye(len(vocabulary))[[vocabulary.index(token) for token in tokens]]
    corners = np.tile([0.1, 0.1, 0.5, 0.1, 0.5, 0.2, 0.1, 0.2], (len(tokens), 1))
    config = {"PostProcess": {"character_dict": listed}}
    model = stand_in(["x"], lambda *_: [corners[None], likelihoods[None]], config)
    cells = find_cells(model, np.zeros((50, 200), np.uint8)).cells
    assert [cell[:4] for cell in cells] == [(0, 0, 2, 1), (0, 1, 1, 1), (1, 1, 1, 1)]
    assert cells[0].box == pytest.approx((20, 20, 100, 40))


@pytest.mark.parametrize("name", [published.LAYOUT, published.ORIENTATION])
def test_a_damaged_optional_model_leaves_the_rules_at_work(convert, tmp_path, name):
    (folder := tmp_path / "models" / name).mkdir(parents=True)
    for file in (*published.FILES, published.PULLED):
        (folder / file).write_text("damaged: yes")
    document = convert(notice())
    assert (texts(document), codes(document)) == ([NOTICE_TEXT], ["engine_failed"])


def test_paddleocr_that_is_not_installed_names_the_extra(convert, monkeypatch):
    monkeypatch.setitem(sys.modules, "paddleocr", None)
    with pytest.raises(DoclaneError, match="'paddleocr' extra"):
        convert(notice(), ocr_engine="paddleocr")


def named(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")


@pytest.fixture
def real_models(monkeypatch):
    monkeypatch.setenv("DOCLANE_MODEL_DIR", named("DOCLANE_TEST_MODEL_DIR"))


@pytest.mark.parametrize("turns", range(4))
def test_the_orientation_model_counts_turns_anticlockwise(real_models, turns):
    sheet = Sheet(600, 700)
    sheet.write(90, 60, *NOTICE * 9)
    assert np.argmax(page_turns(np.rot90(np.asarray(sheet.image), -turns).copy())) == turns


def test_the_table_model_reads_an_unruled_table(real_models, convert):
    rows = [*STOCK, ["Tar", "8", "7.25"]]
    image = Sheet(900, 300).table(90, 60, rows, ruled=False).image
    model = published.optional_model(published.TABLE_STRUCTURE)
    cells = find_cells(model, np.asarray(image)[55:240, 90:560]).cells
    assert [cell[:2] for cell in cells] == [(y, x) for y in range(4) for x in range(3)]
    assert [element.metadata["rows"] for element in convert(image).elements] == [rows]


def test_the_fast_mode_takes_the_tiny_models_when_they_are_there(real_models, convert):
    (element,) = convert(notice(), ocr_fast=True).elements
    assert (element.text, element.metadata["engine"]) == (NOTICE_TEXT, "PP-OCRv6_tiny")


def test_paddleocr_reads_a_turned_page_in_its_own_environment(real_models, tmp_path):
    sheet = Sheet(900, 360).table(90, 170, STOCK)
    sheet.write(90, 60, *NOTICE)
    sheet.image.rotate(90, expand=True).save(path := tmp_path / "scan.png")
    python = named("DOCLANE_TEST_PADDLEOCR_PYTHON")
    command = [python, "-m", "doclane", "convert", path, "--ocr-engine", "paddleocr"]
    markdown = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert markdown.startswith(NOTICE_TEXT)
    assert "| Rope | 1100 | 4.50 |" in markdown
