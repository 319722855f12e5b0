import pytest

from doclane.engines.libreoffice import find_libreoffice
from tests.support.needs import missing


@pytest.fixture
def libreoffice():
    return find_libreoffice() or missing("LibreOffice is not installed")
