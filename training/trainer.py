"""Fit boosted trees to a decision's examples, and count their errors on unseen documents."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import ArrayLike, NDArray

from doclane.pages.trees import MAX_LEAVES, Chances, Features, Trees, as_matrix
from training.labels import LabelledDocument

FOLDS = 4
SETTINGS: dict[str, Any] = {
    "objective": "binary",
    "num_iterations": 120,
    "num_leaves": MAX_LEAVES,
    "learning_rate": 0.12,
    "min_data_in_leaf": 20,
    "lambda_l2": 5,
    "feature_fraction": 0.6,
    "max_bin": 63,
    "use_missing": False,
    "seed": 1,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Examples:
    """Some cases of a decision, such as those of one page, with the right answers."""

    features: Features
    answers: ArrayLike
    weights: ArrayLike = 1.0
    notes: Sequence[str] | None = None  # say which case each is, in the list of errors
    rival: ArrayLike | None = None  # another method's answers, to count its errors as well


class Dataset:
    """All the examples of a decision, in columns."""

    def __init__(
        self,
        documents: Iterable[LabelledDocument],
        examples_of: Callable[[LabelledDocument], Iterable[Examples]],
    ) -> None:
        found = [(d, x) for d in documents for x in examples_of(d) if np.size(x.answers)]
        counts = [np.size(x.answers) for _, x in found]
        self.features = list(found[0][1].features)
        self.matrix = np.hstack([as_matrix(x.features, self.features) for _, x in found])
        self.answers = np.hstack([x.answers for _, x in found]).astype(bool)
        self.weights = np.hstack(
            [np.broadcast_to(x.weights, np.shape(x.answers)) for _, x in found]
        )
        self.names = np.repeat([f"{d.source}/{d.name}" for d, _ in found], counts)
        self.kinds = np.repeat([f"{d.source}, {d.form}" for d, _ in found], counts)
        self.notes = [note for _, x in found for note in x.notes or [""] * np.size(x.answers)]
        rivals = [x.rival for _, x in found if x.rival is not None]
        self.rival = np.hstack(rivals).astype(bool) if len(rivals) == len(found) else None


def fit(
    data: Dataset, settings: Mapping[str, Any], chosen: NDArray[np.bool_] | slice = slice(None)
) -> dict[str, Any]:
    """The model, as `Trees` takes it. It names only the features that it tests."""
    cases = lightgbm.Dataset(
        data.matrix[:, chosen].T, data.answers[chosen], weight=data.weights[chosen]
    )
    signs = settings.get("monotone_constraints", {})  # given by the features' names
    constraints = {"monotone_constraints": [signs.get(name, 0) for name in data.features]}
    dumped = lightgbm.train({**SETTINGS, **settings, **constraints}, cases).dump_model()
    used: dict[int, int] = {}
    trees = [_flattened(tree["tree_structure"], used) for tree in dumped["tree_info"]]
    return {"features": [data.features[index] for index in used], "trees": trees}


def _flattened(root: Mapping[str, Any], used: dict[int, int]) -> list[list[Any]]:
    """Each test's feature, threshold and left leaves as bits; and the leaves' values."""
    tested, thresholds, ruled_out = [], [], []
    leaves: list[float] = []

    def visit(node: Mapping[str, Any]) -> None:
        if "leaf_value" in node:
            leaves.append(round(node["leaf_value"], 4))
            return
        first = len(leaves)
        visit(node["left_child"])
        tested.append(used.setdefault(node["split_feature"], len(used)))
        thresholds.append(_in_single_precision(node["threshold"]))
        ruled_out.append((1 << len(leaves)) - (1 << first))
        visit(node["right_child"])

    visit(root)
    return [tested, thresholds, ruled_out, leaves]


def _in_single_precision(threshold: float) -> float:
    """Rounded down, so that every value falls on the side that it did."""
    near = np.float32(threshold)
    return float(str(np.nextafter(near, -np.inf) if float(near) > threshold else near))


def cross_validate(data: Dataset, settings: Mapping[str, Any]) -> Chances:
    """Each case's chance, from trees that saw nothing of its document."""
    folds = np.array([zlib.crc32(name.encode()) % FOLDS for name in data.names])
    chances = np.zeros(len(folds))
    for fold in np.unique(folds):
        unseen = folds == fold
        trees = Trees(fit(data, settings, ~unseen))
        chances[unseen] = trees.chances(
            dict(zip(data.features, data.matrix[:, unseen], strict=True))
        )
    return chances


def count_errors(data: Dataset, chances: Chances) -> dict[str, dict[str, int]]:
    """For each source and form of document."""
    said = chances > 0.5
    counted = {
        "cases": np.ones(len(said), bool),
        "yes": data.answers,
        "missed": data.answers & ~said,
        "false": said & ~data.answers,
    }
    if data.rival is not None:
        counted["rival missed"] = data.answers & ~data.rival
        counted["rival false"] = data.rival & ~data.answers
    return {
        str(kind): {name: int(flags[data.kinds == kind].sum()) for name, flags in counted.items()}
        for kind in np.unique(data.kinds)
    }


def list_errors(data: Dataset, chances: Chances) -> Iterator[str]:
    """The documents that have most, and then each error."""
    wrong = np.flatnonzero((chances > 0.5) != data.answers)
    for name, count in Counter(data.names[wrong].tolist()).most_common():
        yield f"# {name}\t{count} of {(data.names == name).sum()}"
    for index in wrong:
        fault = "missed" if data.answers[index] else "false"
        where = f"{data.names[index]}\t{data.kinds[index].partition(', ')[2]}"
        yield f"{where}\t{fault}\t{chances[index]:.2f}\t{data.notes[index]}"
