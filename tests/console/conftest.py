import shutil

import pytest

from benchmarks.translation_stand_in import stand_in_server
from doclane.engines.libreoffice import find_libreoffice
from tests.console.samples import KEY
from tests.support.deployment import Deployment
from tests.support.model_servers import chat_reply, model_server
from tests.support.needs import missing

PATIENCE_MILLISECONDS = 45_000


def _answer(request):
    if "Summarize" in str(request["messages"]):
        return chat_reply("Freight grew.")
    if "fence lines" in str(request["messages"]):
        return chat_reply({"saving": {"quote": "by eleven hours", "value": "eleven hours"}})
    stated = {"source": "Night trains", "relation": "run", "target": "six days a week"}
    quote = "Night trains now run six days a week"
    return chat_reply({"entities": [], "relations": [{**stated, "quote": quote}]})


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """It needs a key, and has stand-ins for a translator and a language model."""
    with stand_in_server() as translate_url, model_server(_answer) as (llm_url, _):
        settings = {"api_key": KEY, "translate_url": translate_url, "llm_url": llm_url}
        with Deployment(tmp_path_factory.mktemp("console"), **settings) as deployment:
            deployment.api = deployment.serve()
            yield deployment


@pytest.fixture(scope="module")
def browser():
    """For one module only: while it lives, Playwright's event loop is running in this thread."""
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        missing("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def page(browser, service):
    """Signed in. A script error, a breach of the policy or a request elsewhere fails the test."""
    page = browser.new_page(base_url=service.api.url, locale="en-US")
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    page.add_init_script(
        "if (!localStorage.visited) {"
        f" localStorage.visited = 1; sessionStorage.setItem('doclane.key', '{KEY}') }}"
    )
    faults, urls = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert faults == []
    own = (f"{service.api.url}/", "data:", "blob:")
    assert [url for url in urls if not url.startswith(own)] == []


@pytest.fixture(scope="module")
def words(browser, service):
    """The console's words, by language and key."""
    with browser.new_page() as page:
        page.goto(f"{service.api.url}/healthz")
        return page.evaluate("import('/console/i18n.js').then(i18n => i18n.WORDS)")


@pytest.fixture(params=["en", "zh-Hans"])
def say(request, page, words):
    """Runs the test in each language. `say(key, **values)` gives the console's words."""
    page.add_init_script(f"localStorage['doclane.language'] = '{request.param}'")
    return lambda key, **values: words[request.param][key].format(**values)


@pytest.fixture
def press(page, say):
    return lambda key, **values: page.get_by_role(
        "button", name=say(key, **values), exact=True
    ).click()


@pytest.fixture
def libreoffice():
    if not find_libreoffice():
        missing("LibreOffice is not installed")


@pytest.fixture
def show(page, service):
    """Run a job through the API, and open it in the console."""

    def show(name, data, **task):
        job = service.api.http.finished(service.api.http.submit(service.put(name, data), **task))
        page.goto(f"/#/jobs/{job['id']}")
        return job

    return show
