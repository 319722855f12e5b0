from email.message import EmailMessage

import pytest

from tests.converters.support import convert
from tests.support.files import png, zipped


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<h2>A <div>b</div></h2><p>c <b>d</b><br>e", "## A b\n\nc **d**  \ne"),
        ("<script>a</script><style>b</style><p hidden>c<p style='display: none'>d<p>e", "e"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<pre><code class=language-py>if a:\n  b</code></pre>", "```py\nif a:\n  b\n```"),
        ("<p>中文\n换行 and\nmore</p>", "中文换行 and more"),
        ("<a href='javascript:go()'>a</a>", "a"),
        ("<html><body>a</body></html><p>b", "a\n\nb"),
        ("<table><tr><td>a<br><br>b<tr><td>c</table>", "a\n\nb\n\nc"),
        ("<button>a</button><button>b</button> <q>c</q><video>no video</video>", "a b “c”"),
        ("<p>a <script type='math/tex'>x^2</script>", "a $x^2$"),
        ("<?xml version='1.0'?><html><p><![CDATA[a < b]]></p></html>", "a < b"),
        (
            "<table><tfoot><tr><td>c<td>d</tfoot><tbody><tr><td>a<td>b</table>",
            "| a | b |\n| --- | --- |\n| c | d |",
        ),
        ("<font>" * 1500 + "deep", "deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_page_reads_as_a_browser_shows_it(tmp_path, markup, markdown):
    assert convert(tmp_path, "a.html", markup).to_markdown() == markdown + "\n"


def test_cells_keep_their_spans(tmp_path):
    markup = "<table><tr><th rowspan=2>a<th colspan=2>b<tr><td>c<td>d</table>"
    (table,) = convert(tmp_path, "a.html", markup).elements
    assert table.metadata["rows"] == [["a", "b", ""], ["", "c", "d"]]
    assert [(s["rows"], s["columns"]) for s in table.metadata["spans"]] == [(2, 1), (1, 2)]


def test_a_declared_encoding_is_used_and_a_local_picture_is_not_read(tmp_path):
    (tmp_path / "a.png").write_bytes(png())
    document = convert(tmp_path, "a.html", "<meta charset=gb2312>喆<img src=a.png>".encode("gbk"))
    assert document.elements[0].text == "喆"
    assert not document.assets


def test_markdown_comes_back_as_it_was(tmp_path):
    text = (
        "# A\n\nb[^1] $x_1$\n\n- [x] c\n  1. d\n\n| e | f |\n| --- | --- |\n| 1 | 2 |\n\n[^1]: g\n"
    )
    assert convert(tmp_path, "a.md", text).to_markdown() == text
    assert convert(tmp_path, "a.md", "A List<String>").elements[0].text == "A List<String>"


def test_a_book_follows_its_spine(tmp_path):
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
        "b/p.opf": '<package><manifest><item id="x" href="1.xhtml"/><item id="y" href="2.xhtml"/>'
        '</manifest><spine><itemref idref="y"/><itemref idref="x"/></spine></package>',
        "b/1.xhtml": '<html><head><title/></head><body><h1>Last</h1><img src="../i.png"/></body>',
        "b/2.xhtml": "<h1>First</h1>",
        "i.png": png(),
    }
    document = convert(tmp_path, "a.epub", zipped(book))
    assert [e.metadata["chapter"] for e in document.elements] == ["First", "Last", "Last"]
    assert list(document.assets.values()) == [png()]


def test_mail_gives_headers_one_body_and_attachments(tmp_path):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["To"] = "季度报告", "a@example.com", "b@example.com"
    mail.set_content("body")
    mail.add_alternative("<p>body</p>", subtype="html")
    mail.add_attachment(b"%PDF-", "application", "pdf", filename="报告.pdf")
    document = convert(tmp_path, "a.eml", mail.as_bytes(), attachments=False)
    texts = ["季度报告", "From: a@example.com\nTo: b@example.com", "body", "Attachment: 报告.pdf"]
    assert [element.text for element in document.elements] == texts
    assert list(document.assets.values()) == [b"%PDF-"]
    cut = convert(tmp_path, "a.eml", mail.as_bytes()[:-50])
    assert "truncated" in [warning.code for warning in cut.warnings]


def test_unencoded_chinese_in_mail_is_read(tmp_path):
    mail = "Subject: 通知\nContent-Type: text/plain; charset=gbk\n\n你好\n> 引用".encode("gbk")
    assert convert(tmp_path, "a.eml", mail).to_markdown() == "# 通知\n\n你好\n\n> 引用\n"


def test_a_saved_page_finds_its_pictures(tmp_path):
    page = EmailMessage()
    page.set_content('<p>a</p><img src="f/i.png">', subtype="html")
    page["Content-Location"] = "file:///C:/x/a.htm"
    page.add_related(png(), "image", "png", headers=["Content-Location: file:///C:/x/f/i.png"])
    document = convert(tmp_path, "a.doc", page.as_bytes())
    assert (document.source.format, list(document.assets.values())) == ("mhtml", [png()])


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ("<html><frameset><frame src=sheet1.htm></frameset>", "linked_content"),
        ("<html><title>App</title><div id=root></div><script src=a.js></script>", "no_content"),
    ],
)
def test_a_page_whose_content_is_elsewhere_says_so(tmp_path, markup, code):
    assert [warning.code for warning in convert(tmp_path, "a.html", markup).warnings] == [code]


def test_markdown_takes_math_in_latex_brackets_but_not_escaped_punctuation(tmp_path):
    document = convert(tmp_path, "a.md", "\\(a^2\\) \\[1\\] \\(b\\)\n\n\\[\n\\frac{c}{d}\n\\]")
    assert document.to_markdown() == "$a^2$ [1] (b)\n\n$$\\frac{c}{d}$$\n"
