from pathlib import Path
from tempfile import mkdtemp

import pytest

from doclane.engines.libreoffice import find_libreoffice
from doclane.operations.base import Work
from doclane.operations.registry import operation_named
from tests.support.needs import missing


@pytest.fixture
def libreoffice():
    return find_libreoffice() or missing("LibreOffice is not installed")


@pytest.fixture
def operate(tmp_path):
    """Runs an operation, and gives its folder and the codes of its warnings."""

    def operate(name, source, **options):
        operation, output = operation_named(name), Path(mkdtemp(dir=tmp_path))
        warnings = operation.run(
            Work(source, source.name, output), operation.options.parse(options)
        )
        return output, [warning.code for warning in warnings]

    return operate
