"""Build Office packages from fragments of XML, so that each test shows the markup it is about."""

OFFICE = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{OFFICE}/officeDocument/2006/relationships"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{uri}"'
    for prefix, uri in {
        "w": f"{OFFICE}/wordprocessingml/2006/main",
        "p": f"{OFFICE}/presentationml/2006/main",
        "a": f"{OFFICE}/drawingml/2006/main",
        "c": f"{OFFICE}/drawingml/2006/chart",
        "dgm": f"{OFFICE}/drawingml/2006/diagram",
        "wp": f"{OFFICE}/drawingml/2006/wordprocessingDrawing",
        "m": f"{OFFICE}/officeDocument/2006/math",
        "mc": f"{OFFICE}/markup-compatibility/2006",
        "r": RELATIONSHIPS,
        "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
        "a14": "http://schemas.microsoft.com/office/drawing/2010/main",
        "cx": "http://schemas.microsoft.com/office/drawing/2014/chartex",
        "v": "urn:schemas-microsoft-com:vml",
        "o": "urn:schemas-microsoft-com:office:office",
        "future": "urn:example:future",
    }.items()
)
DOCUMENT = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"


def xml(root, content):
    return f"<{root} {NAMESPACES}>{content}</{root}>"


def relationships(links):
    """`links` gives a kind and a target for each id."""
    entries = "".join(
        f'<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for id, (kind, target) in links.items()
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{entries}</Relationships>'


def as_strict(parts):
    def rename(text):
        for area in ("wordprocessingml", "presentationml", "drawingml", "officeDocument"):
            text = text.replace(f"{OFFICE}/{area}/2006/", f"http://purl.oclc.org/ooxml/{area}/")
        return text

    return {
        name: rename(data if isinstance(data, str) else data.decode())
        if name.endswith((".xml", ".rels"))
        else data
        for name, data in parts.items()
    }


def docx_parts(body, *, links=None, files=None, content_type=DOCUMENT, **parts):
    """Other keywords, such as `styles` or `footnotes`, give the content of those parts."""
    links = {**{kind: (kind, f"{kind}.xml") for kind in parts}, **(links or {})}
    return {
        "[Content_Types].xml": f'<Types xmlns="{OFFICE}/package/2006/content-types">'
        f'<Override PartName="/word/document.xml" ContentType="{content_type}"/></Types>',
        "_rels/.rels": relationships({"main": ("officeDocument", "word/document.xml")}),
        "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
        "word/_rels/document.xml.rels": relationships(links),
        **{f"word/{kind}.xml": xml(f"w:{kind}", content) for kind, content in parts.items()},
        **{f"word/{name}": data for name, data in (files or {}).items()},
    }


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content="", properties="", style=None):
    content = content if content.startswith("<") or not content else run(content)
    style = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{style}{properties}</w:pPr>{content}</w:p>"


def style(id, name, properties="", based_on=None, runs="", type="paragraph"):
    base = f'<w:basedOn w:val="{based_on}"/>' if based_on else ""
    return (
        f'<w:style w:type="{type}" w:styleId="{id}"><w:name w:val="{name}"/>{base}'
        f"<w:pPr>{properties}</w:pPr><w:rPr>{runs}</w:rPr></w:style>"
    )


def field_mark(kind, content=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{content}</w:fldChar></w:r>'


def field_start(code, form=""):
    return f"{field_mark('begin', form)}<w:r><w:instrText>{code}</w:instrText></w:r>"


def field(code, result=None, form=""):
    shown = "" if result is None else field_mark("separate") + run(result)
    return field_start(code, form) + shown + field_mark("end")


def cell(content="", properties=""):
    blocks = content if content.startswith("<") else paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{blocks}</w:tc>"


def row(*cells, properties=""):
    cells = (c if c.startswith("<") else cell(c) for c in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def drawing(graphic, *, points=100, alt="", top=None):
    """`top` makes it float."""
    kind = "inline" if top is None else "anchor"
    return (
        f"<w:drawing><wp:{kind}><wp:positionV><wp:posOffset>{top or 0}</wp:posOffset>"
        f'</wp:positionV><wp:extent cx="1" cy="{points * 12700}"/><wp:docPr descr="{alt}"/>'
        f"<a:graphic><a:graphicData>{graphic}</a:graphicData></a:graphic></wp:{kind}></w:drawing>"
    )
