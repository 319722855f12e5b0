"""Additions to python-pptx for building test decks."""

from lxml import etree
from pptx.util import Pt

from tests.docx.packages import relationships, xml

SLIDE = "ppt/slides/slide1.xml"


def text_box(shapes, text, left=50, top=200, width=200, height=40):
    box = shapes.add_textbox(Pt(left), Pt(top), Pt(width), Pt(height))
    box.text_frame.text = text
    return box


def node(markup):
    return etree.fromstring(xml("root", markup))[0]


def frame(graphic):
    return (
        "<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr/></p:nvGraphicFramePr>"
        f"<a:graphic><a:graphicData>{graphic}</a:graphicData></a:graphic></p:graphicFrame>"
    )


def with_part(kind, content):
    """A change that gives the first slide one more part, with the id "extra"."""

    def change(parts):
        listing = "ppt/slides/_rels/slide1.xml.rels"
        links = etree.fromstring(parts[listing])
        links.extend(etree.fromstring(relationships({"extra": (kind, "../extra.xml")})))
        return parts | {listing: etree.tostring(links), "ppt/extra.xml": content}

    return change
