"""Deleting, options, keys, batches and filters, in a real browser and in both languages."""

import re
import secrets

import pytest
from playwright.sync_api import expect

from tests.console.samples import KEY, long_pdf
from tests.console.steps import choose, drop, shown_job


def row_of(page, id):
    return page.locator(f"tr[data-id='{id}']")


def test_delete_asks_first_and_erases_the_result_the_pictures_and_the_upload(
    page, service, say, press
):
    http = service.api.http
    page.goto("/")
    choose(page.locator(".drop input"), "private.pdf", long_pdf(1))
    press("start")
    job = shown_job(page, service)
    expect(page.locator(".paper img")).to_be_visible()
    previews = http.get("/v1/jobs?operation=preview").json()["jobs"]
    [preview] = [one for one in previews if one["source"] == job["source"]]
    keys = [job["source"], *job["outputs"].values(), *preview["outputs"].values()]

    press("delete")
    expect(page.get_by_role("dialog")).to_contain_text(say("delete.job", name="private.pdf"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert all((service.store / key).exists() for key in keys)
    press("delete")
    press("delete.confirm")

    page.wait_for_url("**/#/jobs")
    assert http.job(job["id"])["code"] == "not_found"
    assert not any((service.store / key).exists() for key in keys)


def test_a_delete_in_the_list_leaves_a_source_of_ones_own(page, service, say, press):
    http = service.api.http
    id = http.finished(http.submit(service.put("own.txt", "Mine")))["id"]
    page.goto("/#/jobs")

    row_of(page, id).get_by_role("button", name=say("delete")).click()
    expect(page.get_by_role("dialog")).to_contain_text(say("delete.sourceStays"))
    press("delete.confirm")

    expect(row_of(page, id)).to_have_count(0)
    assert service.get("own.txt") == b"Mine"


def test_a_double_click_on_cancel_only_cancels(page, service, say):
    http = service.api.http
    id = http.submit(service.put("stuck.txt", "!sleep 300"))
    page.goto("/#/jobs")
    row = row_of(page, id)
    retry = row.get_by_role("button", name=say("retry"))

    # The second click comes the moment that Retry has taken the place of Cancel.
    row.evaluate(
        """(row, name) => new MutationObserver((_, observer) => {
            const button = row.querySelector("button");
            if (button.textContent !== name) return;
            observer.disconnect();
            button.click();
        }).observe(row, { childList: true })""",
        say("retry"),
    )
    row.get_by_role("button", name=say("cancel")).click()

    expect(retry).to_be_enabled()
    assert (http.job(id)["state"], http.job(id)["run"]) == ("canceled", 1)


def test_a_result_shows_its_options_and_usage_and_the_next_file_starts_clean(
    page, service, say, press
):
    page.goto("/")
    choose(page.locator(".drop input"), "first.pdf", long_pdf(3) + secrets.token_hex().encode())
    page.get_by_label(say("option.pages"), exact=True).fill("1-2")
    page.get_by_text(say("moreOptions")).click()
    page.get_by_label(say("option.images")).uncheck()
    page.get_by_role("link", name=say("jobs")).click()
    page.get_by_role("link", name=say("newJob")).click()
    expect(page.get_by_label(say("option.images"))).to_be_visible()  # though the rest is folded
    press("start")

    options = {"option.pages": "1-2", "option.images": say("no")}
    for key, value in options.items():
        expect(page.locator(".facts")).to_contain_text(say("optionIs", name=say(key), value=value))
    expect(page.locator(".facts")).to_contain_text(say("usage.pages", amount=2))
    page.get_by_role("link", name=say("newJob")).click()
    drop(page, {"second.pdf": long_pdf(3)})
    press("start")
    assert shown_job(page, service)["options"] == {}


def test_a_failure_has_advice_and_an_earlier_one_is_kept(page, show, say, press):
    show("broken.pdf", "%PDF-1.4 and no more")
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text(say("advice.error.corrupt_file"))
    is_english = say("delete") == "Delete"
    expect(alert.locator("[lang=en]")).to_be_visible(visible=is_english)

    press("retry")

    page.get_by_text(say("earlierErrors", count=1)).click()
    expect(page.locator(".history")).to_contain_text(say("error.corrupt_file"))


@pytest.mark.parametrize("view", ["list", "job"])
def test_a_key_that_is_refused_after_an_outage_is_asked_for_again(page, service, say, view):
    http = service.api.http
    id = http.submit(service.put("waits.txt", "!sleep 300"))
    page.goto("/#/jobs" if view == "list" else f"/#/jobs/{id}")
    expect(page.get_by_text(id)).to_be_visible()
    page.route("**/v1/**", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text(say("error.unreachable"))

    page.evaluate("sessionStorage['doclane.key'] = 'the key from before the restart'")
    page.unroute("**/v1/**")

    expect(page.get_by_role("alert")).to_contain_text(say("error.unauthorized"))
    page.get_by_label(say("key")).fill(KEY)
    page.keyboard.press("Enter")
    expect(page.get_by_text(id)).to_be_visible()
    http.post(f"/v1/jobs/{id}/cancel")


def test_several_dropped_files_are_a_batch_that_can_be_deleted(page, service, say, press):
    page.goto("/#/jobs")
    drop(page, {"one.txt": b"One", "two.txt": b""})
    press("start")
    expect(page.get_by_role("alert")).to_contain_text("two.txt")  # which is empty

    drop(page, {"one.txt": b"One", "two.pdf": b"%PDF-1.4 and no more"})
    press("start")

    expect(page.locator(".title")).to_contain_text(say("state.finished"))
    expect(page.get_by_role("heading", level=1)).to_have_text(say("batchOf", count=2))
    counts = [f"{say('state.succeeded')} 1", f"{say('state.failed')} 1"]
    expect(page.locator(".facts .badge")).to_have_text(counts)
    page.get_by_role("link", name="one.txt").click()
    job = shown_job(page, service)
    page.get_by_role("link", name=say("batch"), exact=True).click()
    press("deleteBatch")
    press("delete.confirm")
    page.wait_for_url("**/#/jobs")
    assert service.api.http.get(f"/v1/batches/{job['batch']}").status_code == 404
    assert not any(
        (service.store / key).exists() for key in (job["source"], *job["outputs"].values())
    )


def test_a_folder_in_the_store_is_a_batch_that_can_be_canceled(page, service, say, press):
    service.put("folder/slow.txt", "!sleep 300")
    page.goto("/")
    page.get_by_text(say("moreOptions")).click()
    page.get_by_label(say("source")).fill("folder/")
    press("start")
    expect(page.get_by_role("link", name="slow.txt")).to_be_visible()

    press("cancelBatch")

    expect(page.locator(".facts .badge")).to_have_text([f"{say('state.canceled')} 1"])


def test_a_file_that_is_dropped_during_an_upload_is_refused_aloud(page, say, press):
    page.goto("/")
    page.route("**/parts/1", lambda route: route.abort())
    drop(page, {"first.txt": secrets.token_bytes()})
    page.get_by_role("button", name=say("start")).dblclick()  # whose second half must not pause

    drop(page, {"second.txt": b"Second"})

    expect(page.get_by_role("alert")).to_contain_text(say("error.uploading"))
    expect(page.locator(".drop")).to_contain_text("first.txt")


def test_the_list_is_filtered_by_metadata_operation_error_and_time(page, service, say):
    http, team = service.api.http, secrets.token_hex(4)
    tasks = [("a.txt", "A", "convert"), ("b.txt", "B", "chunk"), ("c.pdf", "%PDF-1.4", "chunk")]
    for name, data, operation in tasks:
        http.finished(
            http.submit(service.put(name, data), operation=operation, metadata={"t": team})
        )
    page.goto("/#/jobs")
    names = page.locator(".file-cell > a")

    page.get_by_role("searchbox").fill(f"t={team}")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["c.pdf", "b.txt", "a.txt"])
    page.get_by_label(say("filter.operation")).select_option("chunk")
    expect(names).to_have_text(["c.pdf", "b.txt"])
    with page.expect_response(re.compile("since=2")):
        page.get_by_label(say("filter.since")).select_option("hour")
    page.get_by_label(say("filter.error")).select_option(label=say("error.corrupt_file"))
    expect(names).to_have_text(["c.pdf"])
