import json

import pytest

from doclane.engines.libreoffice import find_libreoffice
from tests.support.loopback import QuietHandler, serving
from tests.support.needs import missing
from tests.translate.support import Engine


@pytest.fixture
def engine(monkeypatch):
    scripted = Engine()
    monkeypatch.setattr("doclane.operations.translate.job.translator", lambda settings: scripted)
    return scripted


@pytest.fixture
def server():
    """Set `answer` to a function from a request's JSON to a status, a body and headers."""

    class Handler(QuietHandler):
        def do_POST(self):
            body = json.loads(self.read_body())
            served.seen.append((self.path, body))
            self.reply_json(*served.answer(body))

    with serving(Handler) as served:
        served.seen = []
        yield served


@pytest.fixture
def libreoffice():
    return find_libreoffice() or missing("LibreOffice is not installed")
