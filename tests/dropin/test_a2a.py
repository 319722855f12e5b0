"""Doclane as an agent, called with the A2A SDK's own client."""

import asyncio
import base64
import json
import random
import uuid
from types import SimpleNamespace

import httpx
import pytest
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.client.errors import A2AClientError
from a2a.types import Part, TaskState
from a2a.utils import errors
from google.protobuf.json_format import ParseDict

from doclane.platform.a2a.listing import page_of
from tests.dropin.files import manual, pdf
from tests.support.deployment import Deployment


@pytest.fixture
def call(keyed):
    """One method of a client that has found the service by its card. A stream becomes a list."""

    async def call(method, request, key="acme-key", streaming=False):
        headers = {"Authorization": f"Bearer {key}"}
        async with httpx.AsyncClient(headers=headers, timeout=90) as http:
            config = ClientConfig(httpx_client=http, streaming=streaming)
            answer = getattr(await create_client(keyed.api.url, config), method)(request)
            return await answer if asyncio.iscoroutine(answer) else [e async for e in answer]

    return lambda *arguments, **more: asyncio.run(call(*arguments, **more))


def message(*parts, waits=True, **fields):
    return types.SendMessageRequest(
        message=types.Message(
            message_id=str(uuid.uuid4()), role="ROLE_USER", parts=parts, **fields
        ),
        configuration=types.SendMessageConfiguration(return_immediately=not waits),
    )


def data(**fields):
    return ParseDict({"data": fields}, Part())


def test_the_card_is_public_and_has_a_skill_for_each_operation(keyed):
    card = keyed.api.client(None).get("/.well-known/agent-card.json").json()

    operations = keyed.acme.get("/v1/capabilities").json()["operations"]
    assert [skill["id"] for skill in card["skills"]] == list(operations)
    assert card["supportedInterfaces"][0]["url"] == f"{keyed.api.url}/a2a"
    assert "bearer" in card["securityRequirements"][0]["schemes"]


def test_a_file_becomes_a_job_whose_outputs_are_artifacts(call, keyed):
    request = message(
        Part(text="Read this."), Part(raw=manual(), filename="a.docx"), context_id="c"
    )

    [reply] = call("send_message", request)

    task = reply.task
    assert (task.status.state, task.context_id) == (TaskState.TASK_STATE_COMPLETED, "c")
    markdown, elements, picture = (artifact.parts[0] for artifact in task.artifacts)
    assert markdown.media_type == "text/markdown" and "### Wiring 接线" in markdown.text
    assert json.loads(elements.text)["source"]["name"] == "a.docx"
    assert keyed.acme.get(picture.url).content.startswith(b"\x89PNG")
    assert call("send_message", request)[0].task.id == task.id
    listed = call("list_tasks", types.ListTasksRequest(context_id="c"))
    assert [one.id for one in listed.tasks] == [task.id]
    assert keyed.acme.delete(f"/v1/jobs/{task.id}").status_code == 204
    assert not keyed.keys(f"tenants/acme/doclane-answers/{task.id}")


def test_a_page_of_tasks_has_the_number_of_them_all(call):
    sent = [message(Part(raw=b"Rope", filename="a.txt"), context_id="paged") for _ in range(3)]
    ids = [call("send_message", request)[0].task.id for request in sent]
    request = types.ListTasksRequest(context_id="paged", page_size=2)

    first = call("list_tasks", request)
    request.page_token = first.next_page_token
    second = call("list_tasks", request)

    assert [task.id for task in (*first.tasks, *second.tasks)] == ids[::-1]
    assert (first.total_size, second.total_size, second.next_page_token) == (3, 3, "")
    for wrong in ({"page_token": "next"}, {"page_token": "页"}, {"page_size": -1}):
        with pytest.raises(errors.InvalidParamsError):
            call("list_tasks", types.ListTasksRequest(**wrong))


def test_a_list_can_be_narrowed_to_a_state(call):
    [reply] = call("send_message", message(Part(raw=b"Rope", filename="a.txt")))

    def listed(**filter):
        page = call("list_tasks", types.ListTasksRequest(**filter))
        return [task.id for task in page.tasks], page.total_size

    own = {"context_id": reply.task.context_id}
    assert listed(page_size=1)[0] == [reply.task.id]
    assert listed(**own, status=TaskState.TASK_STATE_COMPLETED) == ([reply.task.id], 1)
    assert listed(**own, status=TaskState.TASK_STATE_FAILED) == ([], 0)
    assert listed(**own, status=TaskState.TASK_STATE_WORKING) == ([], 0)


def test_tasks_are_listed_from_a_bucket_without_other_jobs_or_erased_ones(tmp_path, s3):
    async def listed(api):
        client = await create_client(api.url, ClientConfig(streaming=False))
        ids = []
        for context in ("x", "x", "y", "x"):
            request = message(Part(raw=b"Rope", filename="a.txt"), context_id=context)
            ids += [reply.task.id async for reply in client.send_message(request)]
        api.http.delete(f"/v1/jobs/{ids.pop(0)}?erase=true").raise_for_status()
        requests = types.ListTasksRequest(), types.ListTasksRequest(context_id="x", page_size=1)
        pages = [await client.list_tasks(request) for request in requests]
        await client.close()
        return ids, [([task.id for task in page.tasks], page.total_size) for page in pages]

    with Deployment(tmp_path, s3) as deployment:
        api = deployment.serve()
        for id in ("a", "z"):  # either side of the tasks' names
            api.http.submit(deployment.put("a.txt", "Rope"), id=id)
        ids, pages = asyncio.run(listed(api))

    assert pages == [(ids[::-1], 3), (ids[-1:], 2)]


def paged(count, since=0, wanted=lambda id: True, clock=int):
    """The ids that are due, those that were listed, and each page's total and reads."""
    moments = random.Random(1).sample(range(100_000, 100_000 + 5 * count), count)
    changes = {f"job{number}": moment / 10 for number, moment in enumerate(moments)}
    written = {id: clock(moment) for id, moment in changes.items()}

    def read(id):
        reads.append(id)
        return SimpleNamespace(id=id, updated_at=changes[id]) if wanted(id) else None

    listed, pages, token = [], [], ""
    while token or not pages:
        reads = []
        records, token, total = page_of(written, read, token, 100, since)
        listed += [record.id for record in records]
        pages.append((total, len(reads)))
    due = [id for id, moment in changes.items() if moment >= since and wanted(id)]
    return sorted(due, key=changes.get, reverse=True), listed, pages


@pytest.mark.parametrize("since", [0, 10_700.55])
def test_thousands_of_tasks_are_counted_and_in_order_though_few_are_read(since):
    due, listed, pages = paged(3000, since)
    assert listed == due
    assert all(total == len(due) and reads < 250 for total, reads in pages)


def test_a_rare_state_is_sought_a_stretch_at_a_time_and_in_order():
    due, listed, pages = paged(3000, wanted=lambda id: id.endswith("00"))
    assert listed == due
    assert all(total >= len(due) and reads <= 1100 for total, reads in pages)


def test_a_store_whose_times_are_wrong_loses_no_task():
    due, listed, _ = paged(1200, clock=lambda moment: 50_000 - moment)
    assert sorted(listed) == sorted(due)
    due, listed, _ = paged(300, clock=lambda moment: 50_000 - moment)
    assert listed == due


def test_the_tasks_of_a_list_share_the_room_for_inline_artifacts(call):
    file = Part(raw=json.dumps(["seal"] * 350_000).encode(), filename="a.json")
    for _ in range(2):
        [reply] = call("send_message", message(file, context_id="large"))
    assert all(artifact.parts[0].text for artifact in reply.task.artifacts)

    listed = call("list_tasks", types.ListTasksRequest(context_id="large", include_artifacts=True))

    kinds = [[one.parts[0].WhichOneof("content") for one in t.artifacts] for t in listed.tasks]
    assert kinds == [["text", "url"]] * 2


def test_a_data_part_chooses_the_operation_and_a_stream_brings_its_artifacts(call):
    file = Part(raw=pdf("Apples grow.", "Pears fall."), media_type="application/pdf")
    request = message(file, data(operation="chunk", options={"max_chars": 500, "pages": 2}))

    first, *updates, last = call("send_message", request, streaming=True)

    assert first.task.id and last.status_update.status.state == TaskState.TASK_STATE_COMPLETED
    chunks, *_ = [u.artifact_update.artifact for u in updates if u.HasField("artifact_update")]
    lines = chunks.parts[0].text.splitlines()
    assert {json.loads(line)["text"] for line in lines} == {"Pears fall."}


def test_errors_and_warnings_are_in_the_status(call):
    [failed] = call("send_message", message(Part(raw=b"PK\3\4", filename="a.docx")))
    [warned] = call("send_message", message(Part(raw=b"!degraded", filename="a.txt")))

    assert failed.task.status.state == TaskState.TASK_STATE_FAILED
    assert failed.task.status.message.parts[0].text.startswith("corrupt_file: ")
    assert warned.task.status.message.parts[0].text == "engine_failed: The better engine failed."


def test_only_its_tenant_sees_or_cancels_a_task(call, tmp_path):
    file = Part(raw=f"!gate {tmp_path}/log".encode(), filename="a.txt")
    id = call("send_message", message(file, waits=False))[0].task.id
    get, cancel = types.GetTaskRequest(id=id), types.CancelTaskRequest(id=id)

    for method, request in (("get_task", get), ("cancel_task", cancel)):
        with pytest.raises(errors.TaskNotFoundError):
            call(method, request, key="bolt-key")
        with pytest.raises(A2AClientError, match="401"):
            call(method, request, key="wrong")
    assert not call("list_tasks", types.ListTasksRequest(), key="bolt-key").tasks
    call("cancel_task", cancel)
    assert call("get_task", get).status.state == TaskState.TASK_STATE_CANCELED


def test_a_url_is_fetched_only_from_an_allowed_origin(call, website):
    url, asked = website
    request = message(Part(url=f"{url}/q3.pdf"))

    with pytest.raises(errors.InvalidParamsError, match="SOURCE_ALLOW"):
        call("send_message", request, key="bolt-key")
    assert asked == []
    assert call("send_message", request)[0].task.artifacts[0].parts[0].text == "Apples grow.\n"


@pytest.mark.parametrize(
    ("parts", "named"),
    [
        ([Part(text="Hello")], "exactly one file"),
        ([Part(raw=b"a"), Part(raw=b"b")], "exactly one file"),
        ([Part(url="in/q3.pdf")], "http://"),
        ([Part(raw=b"a"), data(options={"ocrr": "never"})], "did you mean 'ocr'"),
    ],
)
def test_a_message_that_is_no_task_is_refused_with_the_cure(call, parts, named):
    with pytest.raises(errors.InvalidParamsError, match=named):
        call("send_message", message(*parts))


def test_a_wish_for_push_notifications_is_refused_not_forgotten(call, receiver):
    request = message(Part(raw=b"a"))
    request.configuration.task_push_notification_config.url = receiver.url

    with pytest.raises(errors.PushNotificationNotSupportedError):
        call("send_message", request)


def test_a_subscriber_follows_a_task_to_its_end(call, keyed, tmp_path):
    file = Part(raw=f"!gate {tmp_path}/log".encode(), filename="a.txt")
    id = call("send_message", message(file, waits=False))[0].task.id
    body = {"jsonrpc": "2.0", "id": 1, "method": "SubscribeToTask", "params": {"id": id}}

    with keyed.acme.stream("POST", "/a2a", json=body, headers={"A2A-Version": "1.0"}) as reply:
        events = (line for line in reply.iter_lines() if line.startswith("data:"))
        assert id in next(events)
        (tmp_path / "log.open").touch()
        assert "TASK_STATE_COMPLETED" in list(events)[-1]


def test_a_caller_of_version_0_3_is_answered(keyed):
    file = {"bytes": base64.b64encode(b"Apples grow.").decode(), "name": "a.txt"}
    sent = {"messageId": "old", "role": "user", "parts": [{"kind": "file", "file": file}]}
    body = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": sent}}

    task = keyed.acme.post("/a2a", json=body).json()["result"]

    assert task["status"]["state"] == "completed"
    assert task["artifacts"][0]["parts"][0]["text"] == "Apples grow.\n"
