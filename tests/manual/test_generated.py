"""What follows from the registries is current."""

from doclane.converters.registry import PICTURES
from doclane.engines.inventory import engines_present
from doclane.operations.registry import OPERATIONS, operation_named
from doclane.scan import opening
from doclane.settings import EngineSettings
from scripts.generate import generated_files


def test_generated_parts_are_current():
    stale = [path.name for path, text in generated_files().items() if path.read_text() != text]
    assert not stale, "run: python -m scripts.generate"


def test_the_engines_that_operations_need_are_in_the_inventory():
    needed = {engine for name in OPERATIONS for engine in operation_named(name).engines}
    assert needed <= engines_present(EngineSettings()).keys()


def test_pillow_is_allowed_to_decode_each_picture_format():
    assert {name.upper() for name in PICTURES} <= set(opening._FORMATS)
