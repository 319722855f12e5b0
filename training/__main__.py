"""Rebuild the models of page analysis.

python -m training CORPUS_DIR [MODEL...]
"""

import argparse
import importlib
from collections.abc import Sequence
from pathlib import Path

import orjson

from doclane.pages.trees import MODELS, trees
from training import decisions
from training.corpus import labelled_documents
from training.labels import LabelledDocument
from training.trainer import Dataset, count_errors, cross_validate, fit, list_errors

RECORDS = Path(__file__).parent / "records"
# Each model's cases come from pages that those before it have analysed, and never from itself.
ORDER = ("gap", "paragraph", "row_break", "table", "margin", "heading", "continuation")


def train(
    name: str, documents: Sequence[LabelledDocument], corpora: Path, cache: Path, validate: bool
) -> None:
    decision = importlib.import_module(f"{decisions.__name__}.{name}")
    settings = getattr(decision, "SETTINGS", {})
    if hasattr(decision, "documents"):
        documents = list(decision.documents(documents, corpora, cache))
    data = Dataset(documents, decision.examples)
    MODELS.mkdir(exist_ok=True)
    (MODELS / f"{name}.json").write_bytes(orjson.dumps(fit(data, settings)) + b"\n")
    trees.cache_clear()
    print(f"{name}: {len(data.answers)} cases from {len(set(data.names))} documents")
    if not validate:
        return
    chances = cross_validate(data, settings)
    errors = count_errors(data, chances)
    for kind, counts in errors.items():
        print(f"  {kind:28}", *(f"{what} {count:<6}" for what, count in counts.items()))
    (cache / f"{name}.errors.tsv").write_text("\n".join(list_errors(data, chances)), "utf-8")
    sources: dict[str, list[str]] = {}
    for source, _, document in (each.partition("/") for each in sorted(set(data.names))):
        sources.setdefault(source, []).append(document)
    trained_on = {source: " ".join(names) for source, names in sources.items()}
    record = {"trained on": trained_on, "cross-validated": errors}
    RECORDS.mkdir(exist_ok=True)
    (RECORDS / f"{name}.json").write_bytes(orjson.dumps(record, option=orjson.OPT_INDENT_2) + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds pdf-wild, pdf-tagged and office-wild")
    parser.add_argument("models", nargs="*", help=f"of {', '.join(ORDER)}; all by default")
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path("build/training"),
        help="keeps the labelled documents, and gets a list of each model's errors",
    )
    parser.add_argument("--quick", action="store_true", help="skip cross-validation and the record")
    arguments = parser.parse_args()
    if unknown := set(arguments.models) - set(ORDER):
        parser.error(f"there is no model named {', '.join(sorted(unknown))}")
    if not (arguments.corpora / "pdf-wild").is_dir():
        parser.error(f"{arguments.corpora} has no folder pdf-wild")
    documents = labelled_documents(arguments.corpora, arguments.cache)
    for name in sorted(set(arguments.models or ORDER), key=ORDER.index):
        train(name, documents, arguments.corpora, arguments.cache, validate=not arguments.quick)


if __name__ == "__main__":
    main()
