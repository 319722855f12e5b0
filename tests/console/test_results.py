"""What a finished job shows, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.console.samples import long_pdf, report_pdf

BOX, BLOCK = ".box[aria-current]", ".block[aria-current]"
MARKUP = "<img src=x onerror=document.title=1><script>document.title=1</script>"


def test_clicking_either_side_highlights_the_other(page, show):
    show("review.pdf", report_pdf())
    expect(page.get_by_role("img", name="Page 1")).to_be_visible()

    page.get_by_role("heading", name="What changed").click()
    expect(page.locator(BOX)).to_have_text("2 What changed")
    page.get_by_role("tab", name="Markdown").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("**eleven hours**")
    page.locator(".box[data-type=table]").click()

    expect(page.locator(BLOCK).locator("th[colspan='2']")).to_have_text("Tonnes shipped")
    expect(page.locator(BLOCK)).to_be_in_viewport()
    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_role("link", name="review.pdf").first).to_be_visible()
    expect(page.get_by_role("cell", name="Preview")).to_have_count(0)


def test_a_long_document_draws_only_the_pages_in_sight_with_boxes_in_place(page, service, show):
    job = show("long.pdf", long_pdf(400))
    page.get_by_label("Go to page").fill("377")
    page.keyboard.press("Enter")
    expect(page.get_by_role("img", name="Page 377")).to_be_in_viewport()
    expect(page.get_by_role("img", name="Page 376")).to_be_attached()

    page.locator("[data-page='377'] .box").click()

    expect(page.locator(BLOCK)).to_have_text("This is the story of day 377.")
    expect(page.locator(BLOCK)).to_be_in_viewport()
    expect(page.get_by_label("Go to page")).to_have_value("377")
    assert page.locator(".paper img").count() < 8
    assert page.locator(".block").count() < 200
    box, paper = (page.locator(f"[data-page='377'] {s}").bounding_box() for s in (".box", ".paper"))
    elements = service.api.http.get(f"/v1/jobs/{job['id']}/files/document.json").json()["elements"]
    points = [(box[axis] - paper[axis]) * 595.28 / paper["width"] for axis in "xy"]
    assert points == pytest.approx(elements[376]["bbox"][:2], abs=1)

    page.get_by_text("This is the story of day 374.").last.click()

    expect(page.get_by_label("Go to page")).to_have_value("374")


def test_the_keyboard_alone_walks_blocks_boxes_and_tabs(page, show):
    show("review.pdf", report_pdf())
    page.get_by_role("group", name="Pages").focus()

    page.keyboard.press("ArrowDown")
    expect(page.locator(BLOCK)).to_have_text("Quarterly freight review")
    for key in ("Tab", "Tab", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(BOX)).to_have_text("1 Volumes by region")
    expect(page.locator(BLOCK)).to_be_focused()
    for key in ("Shift+Tab", "Shift+Tab", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)

    expect(page.get_by_role("tabpanel", name="Tables")).to_contain_text("5 × 4")


def test_a_documents_text_stays_text(page, show):
    text = MARKUP.replace("<", "&lt;")
    html = f"""<h1>{text}</h1><p>😀𠮷 <b>bold</b> <a href="javascript:document.title=1">run</a>
        <a href="https://example.org/">read</a></p><img src="https://example.org/a.png" alt="far">
        <table><tr><th>{text}<th>b<tr><td>{text}<td>c</table><pre>{text}</pre>"""
    show("<b>name.html", f"<!doctype html><meta charset=utf-8>{html}".encode())

    panel = page.get_by_role("tabpanel")
    expect(panel.get_by_text(MARKUP)).to_have_count(4)
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>name.html")
    expect(panel.locator("b")).to_have_text("bold")
    expect(panel.get_by_role("link")).to_have_text(["read"])
    expect(page.locator("main img, main script")).to_have_count(0)
    assert page.title() == "<b>name.html · Doclane"


def test_a_huge_table_is_shown_a_window_at_a_time(page, show):
    show("huge.csv", "Number,City\n" + "".join(f"{n},城市{n}\n" for n in range(1, 30_001)))
    expect(page.get_by_text("to 50 of 30,000")).to_be_visible()

    page.get_by_label("First row shown").fill("29999")
    page.keyboard.press("Enter")

    expect(page.get_by_role("row")).to_have_text(["NumberCity", "29999城市29999", "30000城市30000"])


def test_a_merged_cell_keeps_its_text_where_a_window_cuts_it(page, show):
    rows = "".join(f"<tr><td>{number}" for number in range(2, 53))
    show("merged.html", f"<table><tr><th>Kind<th>No<tr><td rowspan=52>All<td>1{rows}</table>")

    page.get_by_role("button", name="Next").click()

    expect(page.get_by_role("row")).to_have_text(["KindNo", "All51", "52"])
    expect(page.get_by_role("cell", name="All")).to_have_attribute("rowspan", "2")


def test_chunks_summaries_and_relations_lead_to_their_boxes(page, show, say):
    show("review.pdf", report_pdf(), operation="graph")
    expect(page.get_by_role("img", name=say("pageNumber", number=1))).to_be_visible()
    page.locator(".entry", has_text="Night trains → run → six days a week").click()
    expect(page.locator(BOX).first).to_be_visible()
    page.get_by_role("tab", name=say("tab.child")).click()
    expect(page.get_by_text(say("strategy", name=say("choice.structure")))).to_be_visible()
    page.locator(".box[data-type=table]").first.click()
    expect(page.get_by_role("tabpanel").locator(BLOCK)).to_contain_text("East China")

    show("review.pdf", report_pdf(), operation="summarize")

    expect(page.locator(".entry", has_text=say("level.document"))).to_contain_text("Freight grew.")


def test_a_locked_file_asks_for_its_password_and_so_do_its_pages_after_a_reload(page, show):
    show("locked.pdf", long_pdf(2, "sesame"), options={"pages": "2"})

    for _ in ("the job", "its pages"):
        page.get_by_label("password").fill("sesame")
        page.keyboard.press("Enter")

        expect(page.get_by_role("img", name="Page 2")).to_be_attached()
        expect(page.locator(".block")).to_have_text(["This is the story of day 2."])
        page.reload()


def test_pages_are_not_shown_from_a_file_that_has_changed_since(page, service):
    http = service.api.http
    job = http.finished(http.submit(service.put("changed.pdf", long_pdf(1))))
    service.put("changed.pdf", long_pdf(2))

    page.goto(f"/#/jobs/{job['id']}")

    expect(page.get_by_role("alert")).to_contain_text("The file has changed")
    expect(page.locator(".paper img")).to_have_count(0)


def test_no_view_is_wider_than_a_phone_in_either_language(page, show):
    page.set_viewport_size({"width": 340, "height": 720})
    id = show(f"{'long-name' * 12}.pdf", report_pdf())["id"]
    views = {"": ".drop", "jobs": "tbody tr", f"jobs/{id}": ".grid"}
    overflow = (
        "[...document.querySelectorAll('html, main, .tabs')]"
        ".some(node => node.scrollWidth > node.clientWidth)"
    )

    for language in ("zh-Hans", "en"):
        page.locator("#language").click()
        expect(page.locator("html")).to_have_attribute("lang", language)
        for address, content in views.items():
            page.goto(f"/#/{address}")
            expect(page.locator(content).first).to_be_visible()
            assert not page.evaluate(overflow), (language, address)
