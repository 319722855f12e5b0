"""Checking a result against its original, in a real browser and in both languages."""

import io
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from tests.console import samples
from tests.console.steps import choose, saved_by, shown_job
from tests.support.samples import small_docx

BOX, BLOCK = ".box[aria-current]", ".block[aria-current]"


@pytest.fixture
def picture(page, say):
    return lambda number: page.get_by_role("img", name=say("pageNumber", number=number), exact=True)


def test_a_word_file_is_laid_out_and_linked_to_its_pages(page, say, press, picture, libreoffice):
    page.goto("/")
    choose(page.locator(".drop input"), "report.docx", small_docx())
    expect(page.get_by_label(say("option.paginate"))).to_be_checked()
    press("start")

    expect(picture(1)).to_be_visible()
    page.get_by_role("heading", name="Quarterly report").click()
    expect(page.locator(BOX)).to_have_text("Quarterly report")


def test_office_files_from_the_api_show_their_real_pages(page, show, say, picture, libreoffice):
    show("report.docx", small_docx())
    expect(page.get_by_text(say("notPaginated"))).to_be_visible()
    expect(picture(1)).to_be_visible()

    for operation in ("convert", "chunk"):
        job = show("deck.pptx", samples.deck(), operation=operation)
        expect(page.locator(".facts")).to_contain_text(job["id"])
        page.locator(".block", has_text="季度回顾").click()
        expect(picture(1)).to_be_visible()
        expect(page.locator(BOX).first).to_be_visible()
        expect(page.locator(".blank")).to_have_count(0)

    show("book.xlsx", samples.workbook())
    expect(page.locator(".sheets small")).to_have_text(["Volumes", "Notes"])
    page.locator(".block", has_text="Night trains").click()
    expect(page.locator(".paper[aria-current]").get_by_role("img")).to_have_attribute(
        "alt", say("pageNumber", number=3)
    )


def test_without_libreoffice_it_says_so_and_offers_the_original(page, show, say):
    def remove_it(route):
        capabilities = route.fetch().json()
        capabilities["engines"]["libreoffice"] = False
        route.fulfill(json=capabilities)

    page.route("**/v1/capabilities", remove_it)
    show("deck.pptx", deck := samples.deck())

    expect(page.get_by_text(say("needsLibreOffice"))).to_be_visible()
    expect(page.locator(".box")).to_have_count(0)
    original = page.get_by_role("button", name=say("downloadOriginal"))
    assert saved_by(page, original) == ("deck.pptx", deck)


def test_a_file_that_was_cut_short_is_no_green_success(page, show, say):
    whole = samples.long_pdf(12)
    job = show("cut.pdf", whole[: len(whole) * 3 // 4])

    expect(page.locator(".title .badge")).to_have_text(say("state.doubtful"))
    expect(page.locator(".doubts")).to_contain_text(say("advice.warning.damaged_file"))
    page.goto("/#/jobs")
    expect(page.locator(f"tr[data-id='{job['id']}'] .badge")).to_have_text(say("state.doubtful"))


def test_a_warning_marks_its_page_and_leads_to_it(page, show, say, press):
    show("unseen.pdf", samples.pdf_with_unseen_text())
    expect(page.locator(".flags")).to_have_text(["", say("warning.unseen_text"), ""])

    press("pageNumber", number=2)

    expect(page.get_by_label(say("goToPage"))).to_have_value("2")
    page.get_by_role("tab", name=say("tab.warnings")).click()
    expect(page.get_by_role("tabpanel")).to_contain_text(say("advice.warning.unseen_text"))


def test_a_warning_that_doubts_nothing_leaves_the_success_green(page, show, say):
    show("notes.txt", "Some notes", options={"pages": "1"})

    page.get_by_role("tab", name=say("tab.warnings")).click()

    expect(page.get_by_role("tabpanel")).to_contain_text(say("warning.pages_ignored"))
    expect(page.locator(".title .badge")).to_have_text(say("state.succeeded"))
    expect(page.locator(".doubts")).to_have_count(0)


def test_a_long_table_and_its_pages_follow_each_other(page, show, say, press):
    show("loads.pdf", samples.long_table_pdf())
    number = page.get_by_label(say("goToPage"))

    page.locator("[data-page='2'] .box[data-type=table]").click()

    expect(page.get_by_role("row").nth(1)).to_have_text("Load 39273")
    expect(page.get_by_role("row").nth(1)).to_be_in_viewport()
    press("next")
    expect(page.get_by_role("row").nth(1)).to_have_text("Load 89623")
    expect(number).to_have_value("3")
    page.get_by_role("cell", name="Load 120").click()
    expect(number).to_have_value("4")


def test_pictures_that_were_removed_from_the_store_are_drawn_again(page, service, show, picture):
    show("again.pdf", samples.long_pdf(1))
    expect(picture(1)).to_be_visible()
    for folder in service.store.glob("results/preview-*"):
        shutil.rmtree(folder)

    page.reload()

    expect(picture(1)).to_be_visible()


def test_one_button_gives_a_zip_with_the_pictures(page, service, show, say):
    job = show("季度 v1.2.pdf", samples.report_pdf())

    name, data = saved_by(page, page.get_by_role("button", name=say("downloadAll")))

    archive = zipfile.ZipFile(io.BytesIO(data))
    assert name == "季度 v1.2.zip"
    assert any(name.startswith("assets/") for name in archive.namelist())
    stored = {name: service.get(key) for name, key in job["outputs"].items()}
    assert {name: archive.read(name) for name in archive.namelist()} == stored


def test_formulas_are_typeset_or_else_shown_as_their_latex(page, show, say):
    formulas = (r"\frac{a}{b} < 1", r"\unheardof{x}")
    scripts = (f"<script type='math/tex; mode=display'>{latex}</script>" for latex in formulas)
    inline = "<p>Area <math><msup><mi>r</mi><mn>2</mn></msup></math> grows.</p>"
    show("sums.html", f"<!doctype html>{inline}" + "".join(f"<p>{s}</p>" for s in scripts))

    expect(page.locator("math")).to_have_text(["r2", "ab<1"])
    above, below = (part.bounding_box() for part in page.locator("mfrac mi").all())
    assert above["y"] + above["height"] <= below["y"]
    expect(page.locator("code.math")).to_have_text([formulas[1]])


def test_extracted_values_show_their_quotes_and_boxes(page, service, say, press):
    page.goto("/")
    choose(page.locator(".drop input"), "review.pdf", samples.report_pdf())
    page.locator("input[value=extract]").check()
    schema = '{"properties": {"saving": {"type": "string"}, "a/b": {"type": "number"}}}'
    page.get_by_label(say("option.fields")).fill(schema)
    page.get_by_label(say("option.with_document")).check()
    press("start")

    expect(page.locator(".entry q")).to_have_text("by eleven hours")
    expect(page.locator(".entry", has_text="a/b")).to_contain_text(say("missing.not_found"))
    page.locator(".box", has_text="saving").click()
    expect(page.locator(f"{BLOCK} .value")).to_have_text("eleven hours")
    expect(page.locator(".facts")).to_contain_text("saving, a/b")
    page.get_by_role("tab", name=say("tab.document")).click()
    expect(page.get_by_role("heading", name="What changed")).to_be_visible()


def test_an_export_is_shown_and_takes_the_sources_name(page, service, say, press):
    page.goto("/")
    choose(page.locator(".drop input"), "review.pdf", samples.report_pdf())
    page.locator("input[value=translate]").check()
    page.get_by_label(say("option.to"), exact=True).fill("zh")  # which is no format
    page.locator("input[value=export]").check()
    press("start")

    assert shown_job(page, service)["options"] == {"to": "pdf"}
    expect(page.get_by_role("tabpanel").get_by_role("img")).to_be_visible()
    page.get_by_role("tab", name=say("tab.files")).click()
    button = page.get_by_role("button", name=f"{say('download')} export.pdf")
    assert saved_by(page, button)[0] == "review.pdf"


def test_a_translated_word_file_is_drawn_and_erased_with_its_pictures(
    page, service, show, say, press, libreoffice
):
    job = show("words.docx", small_docx(), operation="translate", options={"to": "zh"})
    expect(page.locator(".paper img")).to_have_count(2)
    page.get_by_role("tab", name=say("tab.pairs")).click()
    expect(page.locator(".pair", has_text="Quarterly report")).to_contain_text(
        re.compile("[一-龥]")
    )

    press("delete")
    press("delete.confirm")

    page.wait_for_url("**/#/jobs")
    previews = service.api.http.get("/v1/jobs?operation=preview").json()["jobs"]
    assert not {job["source"], *job["outputs"].values()} & {one["source"] for one in previews}


def test_the_pages_of_an_archive_are_named_and_called_a_sketch(page, show, say):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in ("a.pdf", "b.pdf"):
            archive.writestr(name, samples.long_pdf(1))
    show("both.zip", data.getvalue())

    first = say("pageNumber", number=1)
    expect(page.locator(".sheets small")).to_have_text([f"a.pdf · {first}", f"b.pdf · {first}"])
    expect(page.get_by_text(say("sketched"))).to_be_visible()
