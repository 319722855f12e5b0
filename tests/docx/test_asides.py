"""Notes, comments, headers, drawings and embedded files."""

import io

import openpyxl
import pytest

from tests.docx.packages import docx_parts, drawing, field, paragraph, run, xml
from tests.support.documents import codes, texts
from tests.support.files import png, zipped

PICTURE = {"links": {"i": ("image", "media/a.png")}, "files": {"media/a.png": png()}}


def picture(**settings):
    blip = '<a:blip r:embed="i"/>'
    return f"<w:r>{drawing(blip, **settings)}</w:r>"


def note(kind, id, text):
    return f'<w:{kind} w:id="{id}">{paragraph(text)}</w:{kind}>'


def reference(kind, id):
    return f'<w:r><w:{kind}Reference w:id="{id}"/></w:r>'


def text_box(text, top):
    content = f"<w:txbxContent>{paragraph(text)}</w:txbxContent>"
    return (
        '<w:r><mc:AlternateContent><mc:Choice Requires="wps">'
        f"{drawing(f'<wps:wsp><wps:txbx>{content}</wps:txbx></wps:wsp>', top=top)}</mc:Choice>"
        f"<mc:Fallback><w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict>"
        "</mc:Fallback></mc:AlternateContent></w:r>"
    )


def ole_object(program, target):
    shape = '<v:shape style="height:14pt"><v:imagedata r:id="i"/></v:shape>'
    content = f'<w:r><w:object>{shape}<o:OLEObject ProgID="{program}" r:id="o"/></w:object></w:r>'
    return content, {**PICTURE["links"], "o": ("oleObject", target)}


def test_notes_are_numbered_in_the_order_of_their_references(read):
    marks = reference("footnote", 7) + reference("endnote", 1) + reference("footnote", 2)
    document = read(
        paragraph(run("Text") + marks + f"<w:del>{reference('footnote', 3)}</w:del>"),
        footnotes="".join(note("footnote", *n) for n in ((2, "B"), (3, "gone"), (7, "A"))),
        endnotes=note("endnote", 1, "C"),
    )
    assert document.to_markdown() == "Text[^1][^i][^2]\n\n[^1]: A\n\n[^2]: B\n\n[^i]: C\n"


def test_endnotes_in_digits_do_not_take_the_labels_of_footnotes(read):
    document = read(
        paragraph(run("Text") + reference("footnote", 1) + reference("endnote", 1)),
        footnotes=note("footnote", 1, "foot"),
        endnotes=note("endnote", 1, "end"),
        settings='<w:endnotePr><w:numFmt w:val="decimal"/></w:endnotePr>',
    )
    assert len({element.metadata["label"] for element in document.elements[1:]}) == 2


def test_a_missing_note_is_named_in_a_warning(read):
    assert codes(read(paragraph(run("Text") + reference("footnote", 1)))) == ["unreadable_part"]


def test_a_comment_follows_its_paragraph_with_its_author_and_anchor(read):
    marked = f'<w:commentRangeStart w:id="4"/>{run("30 days")}<w:commentRangeEnd w:id="4"/>'
    document = read(
        paragraph(run("Pay in ") + marked + reference("comment", 4)),
        paragraph("Next"),
        comments=f'<w:comment w:id="4" w:author="Legal">{paragraph("Too long")}</w:comment>',
    )
    assert texts(document) == ["Pay in 30 days", "Too long", "Next"]
    assert document.elements[1].metadata == {"author": "Legal", "anchor": "30 days"}


def test_headers_and_footers_that_show_are_written_once(read):
    def section(header):
        return (
            f'<w:sectPr><w:headerReference w:type="default" r:id="{header}"/>'
            '<w:headerReference w:type="first" r:id="off"/>'
            '<w:footerReference w:type="default" r:id="foot"/></w:sectPr>'
        )

    number = run("第 ") + field("PAGE", "3") + run(" 页")
    contents = {"one": "Acme", "two": "Acme", "off": "Unused", "foot": number}
    document = read(
        paragraph("Body", section("one")),
        section("two"),
        links={id: ("header", f"{id}.xml") for id in contents},
        files={f"{id}.xml": xml("w:hdr", paragraph(text)) for id, text in contents.items()},
    )
    assert document.to_markdown() == "Acme\n\nBody\n"
    assert (document.elements[-1].type, document.elements[-1].text) == ("page_footer", "第 3 页")


def test_text_boxes_are_read_once_from_the_top_down_without_cutting_the_sentence(read):
    content = run("One ") + text_box("lower", 900000) + text_box("upper", 0) + run("sentence")
    assert texts(read(paragraph(content))) == ["One sentence", "upper", "lower"]


def test_a_picture_stands_in_place_with_its_alt_text_and_caption(read):
    document = read(
        paragraph(run("Before") + picture(alt="A map")),
        paragraph(run("图 ") + field(r"SEQ 图 \* ARABIC", "1") + run(" 地图")),
        **PICTURE,
    )
    _, image, caption = document.elements
    assert image.metadata["alt"] == "A map"
    assert document.assets[image.metadata["asset"]] == png()
    assert (caption.text, caption.metadata["of"]) == ("图 1 地图", image.id)


def test_only_a_large_picture_cuts_a_paragraph(read):
    content = run("Press ") + picture(points=12) + run("twice.") + picture() + run("Done.")
    assert [text for text in texts(read(paragraph(content), **PICTURE)) if text] == [
        "Press twice.",
        "Done.",
    ]


def test_pictures_are_not_kept_when_they_are_not_wanted(convert_parts):
    document = convert_parts(docx_parts(paragraph(picture(alt="Map")), **PICTURE), images=False)
    assert (document.to_markdown(), document.assets) == ("Map\n", {})


def test_a_linked_picture_is_never_opened(read, tmp_path):
    (tmp_path / "local.png").write_bytes(png())
    document = read(paragraph(picture()), links={"i": ("image", (tmp_path / "local.png").as_uri())})
    assert (document.assets, codes(document)) == ({}, ["linked_content"])


def test_imported_chunks_are_read_in_place(read):
    document = read(
        paragraph("First"),
        '<w:altChunk r:id="page"/><w:altChunk r:id="word"/>',
        links={"page": ("aFChunk", "a.html"), "word": ("aFChunk", "b.docx")},
        files={
            "a.html": "<html><body><p>From HTML</p></body></html>",
            "b.docx": zipped(docx_parts(paragraph("From Word"))),
        },
    )
    assert texts(document) == ["First", "From HTML", "From Word"]


@pytest.mark.parametrize(
    ("name", "chunk"),
    [
        ("a.rtf", r"{\rtf1 \u20013?\u25991?\par}"),
        ("a.dat", "<p>中文</p>"),
        (
            "a.mht",
            'MIME-Version: 1.0\nContent-Type: multipart/related;\n type="text/html"; boundary=b\n\n'
            "--b\nContent-Type: text/html; charset=utf-8\nContent-Location: file:///C:/a.html\n"
            "Content-Transfer-Encoding: quoted-printable\n\n<p>=E4=B8=AD=E6=96=87</p>\n--b--\n",
        ),
        ("b.dat", "<html><head><title>Document</title></head><body>中文</body></html>"),
    ],
)
def test_a_chunk_may_be_rtf_mhtml_or_a_page(read, name, chunk):
    document = read('<w:altChunk r:id="c"/>', links={"c": ("aFChunk", name)}, files={name: chunk})
    assert (texts(document), codes(document)) == (["中文"], [])


def test_files_inside_files_stop_at_a_limit(convert_parts):
    parts = docx_parts(paragraph("core"))
    for depth in "321":
        body = paragraph(depth) + '<w:altChunk r:id="c"/>'
        parts = docx_parts(
            body, links={"c": ("aFChunk", "c.docx")}, files={"c.docx": zipped(parts)}
        )
    document = convert_parts(parts)
    assert (texts(document), codes(document)) == (["1", "2", "3"], ["unreadable_part"])


def test_a_pasted_workbook_gives_its_table(read):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for values in (("Item", "Cost"), ("Tea", 3)):
        book.active.append(values)
    book.save(packed)
    content, links = ole_object("Excel.Sheet.12", "book.xlsx")
    document = read(paragraph(content), links=links, files={"book.xlsx": packed.getvalue()})
    assert "| Tea | 3 |" in document.to_markdown()


def test_another_object_gives_its_preview_its_data_and_a_warning(read):
    content, links = ole_object("Visio.Drawing.11", "o.bin")
    document = read(paragraph(content), links=links, files={**PICTURE["files"], "o.bin": b"data"})
    assert sorted(document.assets.values()) == [b"data", png()]
    assert codes(document) == ["embedded_object"]
