"""In a browser: the API's reference, and a caller's own page on another origin."""

import pytest
import yaml
from playwright.sync_api import Error, expect

from tests.support.deployment import ROOT, Deployment
from tests.support.loopback import QuietHandler, serving

UPLOAD = """async ({api, key}) => {
    const call = async (method, path, body, type = "application/json") => {
        const headers = {Authorization: `Bearer ${key}`, "Content-Type": type};
        return await fetch(api + path, {method, headers, body});
    };
    const file = new Blob(["<p>Tides turn.</p><!--", " ".repeat(9 << 20), "-->"]);
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
    const sha256 = Array.from(digest, byte => byte.toString(16).padStart(2, "0")).join("");
    const declared = JSON.stringify({name: "tides.html", size: file.size, sha256});
    const {id, part_size} = await (await call("POST", "/v1/uploads", declared)).json();
    let parts = 0;
    while (parts * part_size < file.size) {
        const part = file.slice(parts * part_size, ++parts * part_size);
        await call("PUT", `/v1/uploads/${id}/parts/${parts}`, part, "application/octet-stream");
    }
    let upload = await (await call("POST", `/v1/uploads/${id}/complete`)).json();
    while (upload.state == "verifying")
        upload = await (await call("GET", `/v1/uploads/${id}`)).json();
    const accepted = await call("POST", "/v1/jobs", JSON.stringify({source: upload.source}));
    const job = accepted.headers.get("Location");
    await call("GET", `${job}?wait=100`);
    const markdown = await (await call("GET", `${job}/files/document.md`)).text();
    await call("DELETE", `${job}?erase=true`);
    return [parts, markdown, (await (await call("GET", job)).json()).code];
}"""


class EmptyPage(QuietHandler):
    def do_GET(self):
        self.reply(200, b"<!doctype html><title>A caller</title>", {"Content-Type": "text/html"})


@pytest.mark.parametrize("key", ["", "open-sesame"], ids=["without keys", "with a key"])
def test_only_an_allowed_page_uploads_in_parts(browser, tmp_path, key):
    with serving(EmptyPage) as allowed, serving(EmptyPage) as other, browser.new_page() as page:
        listed = f"https://app.example, {allowed.url.upper()}/"
        with Deployment(tmp_path, api_key=key, cors_allow=listed, concurrency=1) as deployment:
            given = {"api": deployment.serve().url, "key": key}
            page.goto(other.url)
            with pytest.raises(Error, match="Failed to fetch"):
                page.evaluate(UPLOAD, given)
            page.goto(allowed.url)

            assert page.evaluate(UPLOAD, given) == [2, "Tides turn.\n", "not_found"]


def test_by_default_no_other_page_can_call(browser, service):
    with serving(EmptyPage) as other, browser.new_page() as page:
        page.goto(other.url)
        with pytest.raises(Error, match="Failed to fetch"):
            page.evaluate("url => fetch(url + '/healthz')", service.api.url)


def test_the_reference_has_every_route_and_no_link_that_leads_nowhere(page):
    spec = yaml.safe_load((ROOT / "openapi.yaml").read_text())
    page.goto("/docs")
    titles = page.locator("h3").all_inner_texts()
    targets = page.locator("a[href^='#']").evaluate_all("all => all.map(a => a.hash.slice(1))")

    assert set(spec["paths"]) <= {title.partition(" ")[2] for title in titles}
    assert set(targets) == set(page.locator("section").evaluate_all("all => all.map(s => s.id)"))
    page.locator("nav").get_by_text("ChunkOptions").click()
    expect(page.locator("#ChunkOptions").get_by_text("max_chars").first).to_be_in_viewport()
