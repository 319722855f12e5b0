"""The routes that the console needs beside those of jobs."""

import shutil

import pytest

from doclane.platform.console.formulas import typeset


def flat(tree):
    tag, attributes, text, children = tree
    return [(tag, attributes, text), *(node for child in children for node in flat(child))]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{\alpha}{2} < x \tag{1}", "α2<x(1)"),
        (r"\begin{aligned}a&=b\\c&=d\end{aligned}", "a=bc=d"),
        (r"\text{<b>利率\%} \& y", "<b>利率%&y"),
    ],
)
def test_a_formula_keeps_its_characters(latex, text):
    assert "".join(node[2] for node in flat(typeset(latex))) == text


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{",
        r"\unheardof x",
        "a & b",
        r"\text{\LaTeX x}",
        r"\def\a{\a\a}\a",
        r"\sideset{}{}{" * 12 + "x" + "}" * 12,
        "{" * 3000,
        "x" * 4001,
    ],
)
def test_a_formula_that_is_not_wholly_understood_is_not_typeset(latex):
    assert typeset(latex) is None


def test_a_formula_brings_no_link_or_style():
    tree = typeset(r"\href{https://example.org/}{x} \style{position:fixed}{y}")

    assert [attributes for _, attributes, _ in flat(tree) if attributes] == []


def test_formulas_and_downloads_need_the_key(service):
    anonymous = service.api.client(None)

    replies = [anonymous.get(f"/v1/jobs/a/{name}") for name in ("source", "files.zip")]
    replies.append(anonymous.post("/console/formulas", json={"formulas": []}))

    assert [reply.status_code for reply in replies] == [401] * 3


def test_a_source_is_given_only_as_a_succeeded_job_read_it(service):
    http = service.api.http
    good, bad = (
        http.finished(http.submit(service.put(name, data)))["id"]
        for name, data in {"页.html": "<p>Hello", "bad.pdf": "%PDF-1.4"}.items()
    )
    reply = http.get(f"/v1/jobs/{good}/source")
    assert (reply.text, reply.headers["content-security-policy"]) == ("<p>Hello", "sandbox")
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''%E9%A1%B5.html"

    assert http.get(f"/v1/jobs/{bad}/source").json()["code"] == "conflict"
    service.put("页.html", "<p>Something else")
    assert http.get(f"/v1/jobs/{good}/source").json()["code"] == "source_changed"
    (service.store / "页.html").unlink()
    assert http.get(f"/v1/jobs/{good}/source").json()["code"] == "source_not_found"


def test_a_zip_of_no_result_is_refused(service):
    http = service.api.http
    failed = http.finished(http.submit(service.put("bad.pdf", "%PDF-1.4")))
    emptied = http.finished(http.submit(service.put("gone.txt", "Gone")))
    shutil.rmtree(service.store / emptied["destination"])

    codes = [
        http.get(f"/v1/jobs/{job['id']}/files.zip").json()["code"] for job in (failed, emptied)
    ]

    assert codes == ["conflict", "not_found"]
