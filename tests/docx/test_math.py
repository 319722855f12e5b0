import string

import pytest

from tests.docx.packages import paragraph, run
from tests.support.documents import texts


def m(name, *content, **settings):
    """An OMML element. Plain strings become runs, and keywords its properties."""
    properties = "".join(f'<m:{key} m:val="{value}"/>' for key, value in settings.items())
    inside = "".join(c if c.startswith("<") else f"<m:r><m:t>{c}</m:t></m:r>" for c in content)
    return f"<m:{name}><m:{name}Pr>{properties}</m:{name}Pr>{inside}</m:{name}>"


def upright(text):
    return m("r", f"<m:t>{text}</m:t>", sty="p")


MATRIX = m("m", m("mr", m("e", "a"), m("e", "b")), m("mr", m("e", "c"), m("e", "d")))


@pytest.mark.parametrize(
    ("omml", "latex"),
    [
        (m("f", m("num", "αb"), m("den", "2")), r"\frac{\alpha b}{2}"),
        (m("sSubSup", m("e", "𝑥"), m("sub", "i"), m("sup", "2")), "x_{i}^{2}"),
        (m("sSup", m("e", m("sSup", m("e", "x"), m("sup", "2"))), m("sup", "3")), "{x^{2}}^{3}"),
        (m("rad", m("deg", "3"), m("e", "x")), r"\sqrt[3]{x}"),
        (m("nary", m("sub", "i"), m("sup", "n"), m("e", "x"), chr="∑", supHide=1), r"\sum_{i} x"),
        (m("d", m("e", "x"), begChr="[", endChr=""), r"\left[x\right."),
        (m("d", m("e", MATRIX)), r"\begin{pmatrix}a & b \\ c & d\end{pmatrix}"),
        (
            m("d", m("e", m("eqArr", m("e", "1&amp;a"), m("e", "2&amp;b"))), begChr="{", endChr=""),
            r"\begin{cases}1&a \\ 2&b\end{cases}",
        ),
        (m("func", m("fName", upright("sin")), m("e", "x")), r"\sin{x}"),
        (m("limLow", m("e", upright("lim")), m("lim", "n→∞")), r"\lim_{n\rightarrow\infty}"),
        (m("acc", m("e", "v"), chr="\u20d7"), r"\vec{v}"),
        (m("r", "<m:t>R</m:t>", scr="double-struck"), r"\mathbb{R}"),
        (string.ascii_letters + string.digits, string.ascii_letters + string.digits),
        ("a\u2003b", r"a\quad b"),
        (m("oMath", "x"), "x"),
        ("利润=5%", r"\text{利润}=5\%"),
        (m("box", m("e", "a", "<w:del><m:r><m:t>b</m:t></m:r></w:del>")), "a"),
    ],
)
def test_equations_become_latex(read, omml, latex):
    [formula] = read(paragraph(m("oMathPara", m("oMath", omml)))).elements
    assert (formula.type, formula.text) == ("formula", latex)


def test_an_inline_equation_stays_in_its_sentence(read):
    document = read(paragraph(run("Let ") + m("oMath", "x≥0") + run(" hold.")))
    assert document.to_markdown() == "Let $x\\geq0$ hold.\n"


def test_equations_that_touch_do_not_run_together(read):
    assert texts(read(paragraph(m("oMath", "π") + m("oMath", "r")))) == [r"\pi r"]


def test_a_displayed_equation_cuts_its_paragraph(read):
    content = run("So") + m("oMathPara", m("oMath", "a=b")) + run("holds.")
    assert texts(read(paragraph(content))) == ["So", "a=b", "holds."]
