"""Keys, uploads, options and the list of jobs, in a real browser."""

import hashlib
import re

from playwright.sync_api import expect

from doclane.uploads.record import PART_BYTES
from tests.console.samples import KEY, report_pdf
from tests.console.steps import choose, drop, saved_by, shown_job
from tests.support.samples import small_docx


def test_a_wrong_key_is_refused_and_the_right_one_lets_in(page):
    page.goto("/")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The key was not accepted")

    page.keyboard.type(KEY)
    page.keyboard.press("Enter")

    expect(page.get_by_text("Drop files here")).to_be_visible()
    assert KEY not in page.evaluate("JSON.stringify(localStorage) + document.cookie + location")


def test_a_dropped_file_is_converted_and_its_outputs_download(page, service):
    page.goto("/#/jobs")
    drop(page, {"季度 #1 100%.docx": small_docx()})
    page.get_by_role("button", name="Start").click()

    expect(page.get_by_role("heading", name="Quarterly report")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("季度 #1 100%.docx")
    page.get_by_role("tab", name="Files").click()
    outputs = shown_job(page, service)["outputs"]
    for name, ending in {"document.md": "md", "manifest.json": "manifest.json"}.items():
        saved = saved_by(page, page.get_by_role("button", name=f"Download {name}"))
        assert saved == (f"季度 #1 100%.{ending}", service.get(outputs[name]))


def test_options_and_a_glossary_reach_the_task_and_the_translation_is_shown(page, service):
    page.goto("/")
    choose(page.locator(".drop input"), "review.pdf", report_pdf())
    page.get_by_role("radio", name="Chunk Split").check()
    page.get_by_label("Chunk size", exact=True).fill("300")  # which a translation must not get
    page.get_by_role("radio", name="Translate").check()
    page.get_by_label("Into", exact=True).fill("zh")
    page.get_by_label("OCR", exact=True).select_option("never")
    choose(page.get_by_label("Glossary"), "terms.csv", "en,zh\nRegion,地区\n".encode())
    page.get_by_role("button", name="Start").click()

    options = shown_job(page, service)["options"]
    assert "地区" in service.get(options.pop("glossary")).decode()
    assert options == {"to": "zh", "ocr": "never"}
    translated = page.get_by_role("tabpanel", name="Translation")
    expect(translated.get_by_role("img", name="Page 1")).to_be_visible()
    translated.locator(".box", has_text="What changed").click()
    expect(page.locator(".box[aria-current]")).to_have_text(["2 What changed"] * 2)
    page.get_by_role("tab", name="Text pairs").click()
    expect(page.locator(".pair", has_text="What changed")).to_contain_text(re.compile("[一-龥]"))


def test_a_refused_task_says_why_and_keeps_the_form(page):
    page.goto("/")
    choose(page.locator(".drop input"), "empty.txt", b"")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_contain_text("The file is empty")

    choose(page.locator(".drop input"), "notes.txt", b"Some notes")
    page.get_by_label("Pages", exact=True).fill("9-2")
    page.get_by_role("button", name="Start").click()

    expect(page.get_by_role("alert")).to_contain_text("rising ranges")
    page.get_by_role("button", name="中文").click()
    expect(page.get_by_role("alert")).to_contain_text("任务参数有误")
    expect(page.get_by_label("页码", exact=True)).to_have_value("9-2")
    expect(page.locator(".drop")).to_contain_text("notes.txt")


def test_an_upload_resumes_after_a_reload_and_rides_out_a_lost_part(page, service, tmp_path):
    file = tmp_path / "large.txt"
    file.write_bytes(b"!degraded\n" + b"x" * PART_BYTES)
    page.goto("/")
    page.route("**/parts/2", lambda route: route.abort())
    page.locator(".drop input").set_input_files(file)
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".sending")).to_contain_text(re.compile("Uploading large.txt8 MB"))
    page.get_by_role("button", name="Pause the upload").click()
    expect(page.get_by_role("button", name="Resume the upload")).to_be_focused()
    expect(page.locator(".sending")).to_contain_text("Paused: large.txt8 MB")

    page.reload()
    page.unroute("**/parts/2")
    page.route("**/parts/2", lambda route: route.abort(), times=1)
    sent = []
    page.on("request", lambda request: request.method == "PUT" and sent.append(request.url[-1]))
    page.locator(".drop input").set_input_files(file)
    page.get_by_role("button", name="Start").click()

    assert service.get(shown_job(page, service)["source"]) == file.read_bytes()
    assert sent == ["2", "2"]
    page.get_by_role("tab", name="Warnings").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("The better engine failed.")


def test_the_hash_is_right_at_every_edge_of_a_block_and_a_slice(page):
    sizes = [0, 1, 55, 56, 63, 64, 65, 119, 120, 2**20 - 1, 2**20, 2**20 + 65]
    page.goto("/")

    hashes = page.evaluate(
        """async sizes => {
            const { sha256 } = await import("/console/sha256.js");
            const blob = size => new Blob([new Uint8Array(size).map((_, i) => i % 251)]);
            return Promise.all(sizes.map(size => sha256(blob(size))));
        }""",
        sizes,
    )

    data = bytes(range(251)) * 5000
    assert hashes == [hashlib.sha256(data[:size]).hexdigest() for size in sizes]


def test_a_running_job_shows_progress_and_can_be_canceled_and_retried(page, service, tmp_path):
    http = service.api.http
    id = http.submit(service.put("slow.txt", f"!pages 600 0.2 {tmp_path}/log"))
    page.goto(f"/#/jobs/{id}")
    expect(page.get_by_text(re.compile(r"Pages \d+ / 600"))).to_be_visible()

    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("This job was canceled.")).to_be_visible()
    page.get_by_role("link", name="Jobs").click()
    row = page.get_by_role("row").filter(has_text=id)
    row.get_by_role("button", name="Retry").click()
    expect(row).to_contain_text("run 2")
    row.get_by_role("button", name="Cancel").click()

    expect(row).to_contain_text("Canceled")
    assert (http.job(id)["state"], http.job(id)["run"]) == ("canceled", 2)


def test_the_list_shows_errors_and_callbacks_and_resends_one(page, service, receiver):
    http = service.api.http
    receiver.answer = lambda request: (410, {}, {})
    broken = http.submit(service.put("broken.pdf", "%PDF-1.4 and no more"))
    unheard = http.submit(service.put("unheard.txt", "Hello"), callback_url=receiver.url)
    page.goto("/#/jobs")
    rows = page.get_by_role("row")
    expect(rows.filter(has_text=broken)).to_contain_text("corrupt_file")
    expect(rows.filter(has_text=unheard)).to_contain_text("Given up")

    receiver.answer = lambda request: (200, {}, {})
    page.get_by_role("button", name="Resend callback").click()

    expect(rows.filter(has_text=unheard)).to_contain_text("Delivered")
    page.get_by_role("radiogroup").get_by_text("Failed").click()
    expect(rows.filter(has_text=unheard)).to_have_count(0)
    expect(rows.filter(has_text=broken)).to_have_count(1)


def test_an_operation_without_labels_is_offered_in_its_own_words(page):
    word = {"type": "string", "title": "Word", "description": "The word to count."}
    count = {"summary": "Count a word.", "options": {"properties": {"word": word}}, "inputs": []}

    def add_operations(route):
        capabilities = route.fetch().json()
        capabilities["operations"]["count"] = {**count, "engines": []}
        capabilities["operations"]["weigh"] = {**count, "engines": ["scales"]}
        route.fulfill(json=capabilities)

    page.route("**/v1/capabilities", add_operations)
    page.goto("/")
    page.locator("label.operation", has_text="Count a word.").click()

    expect(page.get_by_label("Word", exact=True)).to_be_visible()
    expect(page.locator("label.operation", has_text="weigh")).to_contain_text("engine scales")
    expect(page.locator("input[value=weigh]")).to_be_disabled()
