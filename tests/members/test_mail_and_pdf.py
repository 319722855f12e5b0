import base64
import io
from email.message import EmailMessage

import compressed_rtf
import pikepdf
import pytest

from tests.converters.support import convert, refusal
from tests.members.outlook import compound_file, message
from tests.members.test_zip import parts, pdf
from tests.support.files import png, saved, zipped


def mail(subject, body, **attached):
    made = EmailMessage()
    made["From"], made["Subject"] = "a@example.com", subject
    made.set_content(body)
    for name, data in attached.items():
        made.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return made


def texts(document):
    return [(element.text, element.metadata.get("part")) for element in document.elements]


def test_attachments_follow_the_mail(tmp_path):
    outer = mail("Offer", "See these.", 报价_pdf=pdf("Ten crates."))
    outer.add_attachment(mail("转发", "早些时候", more_zip=zipped({"n.txt": "Deep."})))
    document = convert(tmp_path, "a.eml", outer.as_bytes())
    assert parts(document) == ["报价.pdf", "转发", "转发/more.zip", "转发/more.zip/n.txt"]
    assert {("See these.", None), ("Ten crates.", "报价.pdf"), ("早些时候", "转发")} < set(
        texts(document)
    )
    assert document.to_markdown().endswith("\n### more.zip\n\n#### n.txt\n\nDeep.\n")
    listed = convert(tmp_path, "a.eml", outer.as_bytes(), attachments=False)
    assert [text for text, _ in texts(listed)[3:]] == ["Attachment: 报价.pdf", "Attachment: 转发"]


@pytest.mark.parametrize("encoding", ["8bit", "base64"])
def test_an_attached_message_keeps_its_bytes(tmp_path, encoding):
    inner = "Subject: 通知\nContent-Type: text/plain; charset=gbk\n\n你好\n".encode("gbk")
    head = f"From: a@b.c\nContent-Type: message/rfc822\nContent-Transfer-Encoding: {encoding}\n\n"
    body = base64.encodebytes(inner) if encoding == "base64" else inner
    assert texts(convert(tmp_path, "a.eml", head.encode() + body))[-1] == ("你好", "通知")


@pytest.mark.parametrize("depth", [150, 2000])
def test_mail_nested_without_end_is_too_large(tmp_path, depth):
    forwarded = "From: a@example.com\nContent-Type: message/rfc822\n\n" * depth
    kind = "Content-Type: multipart/mixed; boundary=b{0}\n\n--b{0}\n"
    multipart = "From: a@example.com\n" + "".join(map(kind.format, range(depth)))
    assert refusal(tmp_path, "a.eml", forwarded + "\ntext") == "too_large"
    assert refusal(tmp_path, "a.eml", multipart + "\ntext") == "too_large"


@pytest.mark.parametrize(
    ("name", "newline"), [("Inbox", "\n"), ("a.eml", "\r\n"), ("a.mbox", "\r")]
)
def test_a_mailbox_is_read_message_by_message(tmp_path, name, newline):
    bodies = ["One.\n\nFrom 2019 on, it is ours.\n>From here.", "Two."]
    line = "From a@example.com Mon Jan  5 10:00:00 2026\n"
    box = "".join(f"{line}From: a@example.com\nSubject: Keys\n\n{body}\n\n" for body in bodies)
    document = convert(tmp_path, name, box.replace("\n", newline))
    assert (document.source.format, parts(document)) == ("mbox", ["Keys", "Keys (2)"])
    assert document.to_markdown() == (
        "# Keys\n\nFrom: a@example.com\n\nOne.\n\nFrom 2019 on, it is ours.  \nFrom here.\n\n"
        "# Keys (2)\n\nFrom: a@example.com\n\nTwo.\n"
    )
    assert convert(tmp_path, "a.eml", box[: box.rindex(line)]).source.format == "eml"


def test_an_outlook_message_is_read_like_any_mail(tmp_path):
    inner = message({0x37: "Earlier", 0x1000: "Old news."}, header=24)
    own = {
        (0x37, 0x1E): "会议".encode("gbk"),
        0x3FFD: 936,
        0x0C1A: "前台",
        0x0C1F: "/O=EXCHANGE/CN=DESK",
        0x5D01: "desk@example.com",
        0x39: 134116992000000000,
        0x1013: '<p>九点</p><img src="cid:logo">'.encode(),
        0x3FDE: 65001,
    }
    recipients = [{0x0C15: 1, 0x3001: "Sales", 0x3003: "s@example.com"}, {0x0C15: 2, 0x3001: "HR"}]
    attachments = [
        {0x3707: "logo.png", 0x3712: "logo", 0x3701: png()},
        {0x3707: "议程.txt", 0x3701: b"Agenda."},
        {0x3001: "Earlier", 0x3701: inner},
    ]
    document = convert(tmp_path, "a.doc", compound_file(message(own, recipients, attachments)))
    assert (document.source.format, parts(document)) == ("msg", ["议程.txt", "Earlier"])
    assert [element.text for element in document.elements[:3]] == [
        "会议",
        "From: 前台 <desk@example.com>\nTo: Sales <s@example.com>\nCc: HR\n"
        "Date: Thu, 01 Jan 2026 00:00:00 +0000",
        "九点",
    ]
    assert document.assets[document.elements[3].metadata["asset"]] == png()
    assert {("Agenda.", "议程.txt"), ("Old news.", "Earlier")} < set(texts(document))


@pytest.mark.parametrize(
    ("rtf", "markdown"),
    [
        (
            rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}{\f1\fcharset134 SimSun;}}"
            rb"{\*\htmltag64 <p><b>}\htmlrtf {\f1 unseen\htmlrtf0 \'c4\'e3\u22909?\htmlrtf }"
            rb"\htmlrtf0{\*\htmltag72 </b>}{\*\mhtmltag1 <i>} caf\'e9 <x>{\*\htmltag72 </p>}}",
            "**你好** café \\<x>\n",
        ),
        (rb"{\rtf1\ansi Plain and {\b bold}.\par}", "Plain and **bold**.\n"),
    ],
    ids=["html", "rtf"],
)
def test_an_outlook_body_may_be_rtf(tmp_path, rtf, markdown):
    data = compound_file(message({0x1009: compressed_rtf.compress(rtf)}))
    assert convert(tmp_path, "a.msg", data).to_markdown() == markdown


@pytest.mark.parametrize("kind", ["portfolio", "pinned", "encrypted"])
def test_the_files_in_a_pdf_follow_its_pages(tmp_path, kind):
    outer = pikepdf.open(io.BytesIO(pdf("The cover.")))
    spec = pikepdf.AttachedFileSpec(outer, pdf("The annex."), filename="附件.pdf")
    if kind == "pinned":
        note = pikepdf.Dictionary(Subtype=pikepdf.Name.FileAttachment, FS=spec.obj, Rect=[0] * 4)
        outer.pages[0].Annots = [note]
    else:
        outer.attachments["<0>1"] = spec
        outer.Root.Collection = {}
    lock = pikepdf.Encryption(user="pw", owner="pw") if kind == "encrypted" else None
    data = saved(lambda stream: outer.save(stream, encryption=lock))
    document = convert(tmp_path, "a.pdf", data, password="pw")
    assert [(e.text, e.page, e.metadata.get("part")) for e in document.elements] == [
        ("The cover.", 1, None),
        ("附件.pdf", None, "附件.pdf"),
        ("The annex.", 2, "附件.pdf"),
    ]
    for options in ({"attachments": False}, {"pages": "1"}):
        listed = convert(tmp_path, "a.pdf", data, password="pw", **options)
        assert listed.to_markdown() == "The cover.\n\nAttachment: 附件.pdf\n"
