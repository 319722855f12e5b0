import lightgbm
import numpy as np
import pytest

from doclane.pages.lines import build_lines
from doclane.pages.trees import MODELS, Trees, trees
from training.corpus import labelled_documents
from training.decisions import heading
from training.generated.outlines import generate_outlined
from training.trainer import SETTINGS, Dataset, Examples, count_errors, cross_validate, fit


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    return labelled_documents(None, tmp_path_factory.mktemp("labelled"), generated=8)


def is_in_margin(document):
    for page in document.pages():
        # Height alone tells a footer, but not a header, which may stand as low as a first line.
        lines = [x for x in build_lines(page.content.runs) if x.top > page.content.height / 5]
        if not lines:
            continue
        features = {
            "top": [line.top / page.content.height for line in lines],
            "length": [len(line.text) if line.bold else np.nan for line in lines],
        }
        labels = [page.label(line.box) for line in lines]
        yield Examples(features, [bool(label) and label.role == "margin" for label in labels])


def test_a_tiny_model_learns_from_generated_documents(documents):
    data = Dataset(documents, is_in_margin)
    chances = cross_validate(data, {"num_iterations": 40, "min_data_in_leaf": 2, "max_bin": 255})
    errors = count_errors(data, chances)["generated, digital"]
    assert errors["missed"] + errors["false"] < errors["yes"] / 2


def test_the_runtime_agrees_with_the_trainer_and_training_repeats(documents):
    data = Dataset(documents, is_in_margin)
    data.answers ^= np.arange(len(data.answers)) % 5 == 0  # noise fills the trees
    model = fit(data, {})
    booster = lightgbm.train(SETTINGS, lightgbm.Dataset(data.matrix.T, data.answers))

    chances = Trees(model).chances(dict(zip(data.features, data.matrix, strict=True)))

    assert chances == pytest.approx(booster.predict(data.matrix.T), abs=1e-3)
    assert fit(data, {}) == model


def test_the_models_are_small():
    sizes = [path.stat().st_size for path in MODELS.glob("*.json")]
    assert sum(sizes) < 2_000_000
    assert all(size < 500_000 for size in sizes)


def test_the_shipped_heading_model_knows_newly_generated_outlines(tmp_path):
    unseen = [generate_outlined(tmp_path / f"{seed}.pdf", seed) for seed in (1, 2, 3)]
    data = Dataset(unseen, heading.examples)
    chances = trees("heading").chances(dict(zip(data.features, data.matrix, strict=True)))
    errors = count_errors(data, chances)["outlines, digital"]
    assert errors["missed"] + errors["false"] < errors["yes"] / 4
