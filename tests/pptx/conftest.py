import pptx
import pytest

import doclane
from tests.support.files import unzipped, zipped


@pytest.fixture
def deck():
    return pptx.Presentation()


@pytest.fixture
def slide(deck):
    """With a title and nothing else."""
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Title"
    return slide


@pytest.fixture
def read(deck, tmp_path):
    """Convert the deck. `change` is given the package's parts, and returns them changed."""

    def convert(change=None, **options):
        deck.save(path := tmp_path / "deck.pptx")
        if change:
            path.write_bytes(zipped(change(unzipped(path))))
        return doclane.convert(path, **options)

    return convert
