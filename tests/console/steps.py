"""What a user does in several of the console's tests."""

import re

_TRANSFER = """files => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
}"""


def choose(field, name, data):
    field.set_input_files({"name": name, "mimeType": "", "buffer": data})


def drop(page, files):
    page.locator(".drop, .filters").wait_for()
    transfer = page.evaluate_handle(_TRANSFER, [[name, list(data)] for name, data in files.items()])
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})


def shown_job(page, service):
    page.wait_for_url(re.compile("#/jobs/"))
    return service.api.http.finished(page.url.rpartition("/")[2])


def saved_by(page, button):
    """The name and the bytes of the download."""
    with page.expect_download() as download:
        button.click()
    return download.value.suggested_filename, download.value.path().read_bytes()
