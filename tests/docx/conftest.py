import pytest

import doclane
from tests.docx.packages import docx_parts
from tests.support.files import zipped


@pytest.fixture
def convert_parts(tmp_path):
    def convert(parts, **options):
        path = tmp_path / "sample"
        path.write_bytes(zipped(parts))
        return doclane.convert(path, **options)

    return convert


@pytest.fixture
def read(convert_parts):
    """Convert a document that has these blocks in its body."""
    return lambda *blocks, **parts: convert_parts(docx_parts("".join(blocks), **parts))
