import struct

import pytest

from doclane.converters.common.ooxml.mathtype import mtef_latex
from tests.docx.packages import paragraph, run
from tests.support.documents import codes
from tests.support.files import png

NEW, OLD = b"\5\1\0\6\0DSMT6\0\0", b"\3\1\1\3\12"
EMPTY = b"\1\1"


def letters(text, typeface=3):
    return b"".join(struct.pack("<BBBH", 2, 0, 128 + typeface, ord(sign)) for sign in text)


def line(content):
    return b"\1\0" + (letters(content) if isinstance(content, str) else content) + b"\0"


def template(selector, variation, *slots):
    return bytes([3, 0, selector, variation, 0]) + b"".join(slots) + b"\0"


def compound_file(native):
    """The least OLE file that holds one stream, padded so that it needs no mini stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, child, start, size):
        links = struct.pack("<HBBIII", 2 * len(name) + 2, kind, 1, free, free, child)
        return (
            name.encode("utf-16-le").ljust(64, b"\0") + links + struct.pack("<36xIQ", start, size)
        )

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    sectors = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    folder = entry("Root Entry", 5, 1, end, 0) + entry("Equation Native", 2, free, 2, 4096)
    blocks = (header.ljust(512, b"\xff"), sectors.ljust(512, b"\xff"), folder.ljust(512, b"\0"))
    return b"".join(blocks) + (struct.pack("<H26x", 28) + native).ljust(4096, b"\0")


@pytest.mark.parametrize(
    ("content", "latex"),
    [
        (template(11, 0, line("π"), line("2")), r"\frac{\pi}{2}"),
        (template(10, 0, line("x"), EMPTY), r"\sqrt{x}"),
        (template(10, 1, line("x"), line("3")), r"\sqrt[3]{x}"),
        (letters("x") + template(28, 0, b"\13", EMPTY, line("2")), "x^{2}"),
        (template(16, 0x70, line("a"), line("i"), line("n"), letters("∑")), r"\sum_{i}^{n} a"),
        (
            letters("sin(", 2) + letters("x") + letters(")", 2) + letters("元", 12),
            r"\sin(x)\text{元}",
        ),
        (b"\2\1\x83v\0\6\0\13\0", r"\vec{v}"),
        (
            template(2, 1, b"\4\0\1\1" + line("a") + line("b") + b"\0", letters("{")),
            r"\left\{\begin{matrix}a \\ b\end{matrix}\right.",
        ),
        (b"\5\0\1\1\1\1\2\0\0" + line("a") + line("b") + b"\0", r"\begin{matrix}a & b\end{matrix}"),
        (b"\1\2\1\0\xc0\x48" + letters("x") + b"\0", "x"),  # a line with a tab stop
    ],
)
def test_mathtype_equations_become_latex(content, latex):
    assert mtef_latex(NEW + line(content) + b"\0") == latex


def test_equation_editor_packs_its_options_into_the_tag():
    fraction = b"\3\16\0\0" + b"\1\2\x88\x31\0\0" + b"\1\x12\x83x\0\0" + b"\0"
    assert mtef_latex(OLD + b"\12\1" + fraction + b"\0\0") == r"\frac{1}{x}"


def read_equation(read, native):
    shape = '<v:shape style="height:60pt"><v:imagedata r:id="i"/></v:shape>'
    ole = '<o:OLEObject ProgID="Equation.DSMT4" r:id="o"/>'
    return read(
        paragraph(run("Let ") + f"<w:r><w:object>{shape}{ole}</w:object></w:r>" + run(" hold.")),
        links={"i": ("image", "a.png"), "o": ("oleObject", "o.bin")},
        files={"a.png": png(), "o.bin": compound_file(native)},
    )


def test_an_equation_object_stays_in_its_sentence(read):
    document = read_equation(read, NEW + line("a=b") + b"\0")
    assert (document.to_markdown(), codes(document)) == ("Let $a=b$ hold.\n", [])


@pytest.mark.parametrize("content", [template(26, 0, line("x")), letters("\ue98f"), b"\1\0" * 500])
def test_an_equation_that_cannot_be_read_whole_is_left_as_its_picture(read, content):
    document = read_equation(read, NEW + line(letters("a") + content) + b"\0")
    assert (list(document.assets.values()), codes(document)) == ([png()], ["embedded_object"])
