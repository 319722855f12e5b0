"""A line of `samples/surface.txt` has been released, and is never removed."""

from tests.compatibility.surface import RECORD, surface


def test_nothing_public_is_removed_or_added_unawares():
    recorded = set(RECORD.read_text().splitlines())

    assert surface() == recorded, "for new names, run: python -m tests.compatibility.surface"
