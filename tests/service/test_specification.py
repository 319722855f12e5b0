"""`openapi.yaml` may not drift from the app."""

from typing import get_args
from unittest.mock import MagicMock

import jsonschema
import yaml

from doclane import __version__
from doclane.errors import ErrorCode
from doclane.jobs.task import Task
from doclane.operations.registry import OPERATIONS
from doclane.platform.app import api_app
from doclane.platform.problems import STATUSES
from doclane.settings import ServiceSettings
from tests.support.deployment import ROOT
from tests.support.processes import eventually

TEXT = (ROOT / "openapi.yaml").read_text()
SPEC = yaml.safe_load(TEXT)
SCHEMAS = SPEC["components"]["schemas"]


def validate(value, schema):
    jsonschema.validate(value, {**schema, "components": SPEC["components"]})


def test_the_routes_are_those_of_the_app():
    node = MagicMock()
    node.settings = ServiceSettings()
    served = {
        (route.path_format, method.lower())
        for route in api_app(node).routes
        if getattr(route, "include_in_schema", False)
        for method in route.methods - {"HEAD"}
    }
    described = {
        (path, m) for path, item in SPEC["paths"].items() for m in item if m != "parameters"
    }
    assert described == served


def test_the_names_are_those_of_the_code():
    assert SPEC["info"]["version"] == __version__
    assert set(SCHEMAS["Code"]["enum"]) == set(get_args(ErrorCode)) == set(STATUSES)
    assert SCHEMAS["Task"]["properties"].keys() == Task.model_fields.keys()
    assert SCHEMAS["Task"]["properties"]["operation"]["enum"] == list(OPERATIONS)


def test_real_answers_callbacks_and_claims_fit_it(embedded, receiver):
    refused = {"id": "no", "source": "missing", "callback_url": receiver.url}
    receiver.answer = lambda request: (200, {"tasks": [refused]}, {})
    http = embedded.serve(claim_url=receiver.claim_url, sync_seconds=60).http
    task = {"id": "a", "source": embedded.put("a.txt", "!degraded"), "callback_url": receiver.url}
    requests = [
        ("post", "/v1/convert", task),
        ("post", "/v1/convert", {"source": embedded.put("empty.txt", "")}),
        ("post", "/v1/jobs", {"source": "a.txt"}),
        ("post", "/v1/jobs/{id}/retry", None),
        ("post", "/v1/uploads", {"name": "a", "size": 1, "md5": "0" * 32}),
        *(
            ("get", path, None)
            for path in ("/v1/jobs", "/v1/jobs/{id}", "/v1/capabilities", "/readyz")
        ),
    ]

    for method, path, body in requests:
        reply = http.request(method, path.format(id="a"), json=body)
        responses = SPEC["paths"][path][method]["responses"]
        response = responses.get(str(reply.status_code)) or responses["default"]
        if "$ref" in response:
            response = SPEC["components"]["responses"][response["$ref"].rpartition("/")[2]]
        validate(reply.json(), response["content"][reply.headers["content-type"]]["schema"])

    assert http.job("a").keys() == set(SCHEMAS["Job"]["required"])
    assert http.get("/openapi.yaml").text == TEXT
    assert http.get("/openapi.json").json() == SPEC
    assert http.head("/openapi.json").status_code == http.head("/docs").status_code == 200
    for id in ("a", "no"):
        validate(receiver.wait_for(id).json, SCHEMAS["Event"])
    validate(eventually(lambda: receiver.claims()[1:])[0].json, SCHEMAS["Claim"])
