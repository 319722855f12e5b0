"""LaTeX's names for the characters of mathematics."""

import re
import unicodedata


def _named(pairs: str) -> dict[str, str]:
    return {pair[0]: f"\\{pair[1:]} " for pair in pairs.split()}


# A command ends with a space, so that a letter may follow. `tidy` drops those not needed.
SIGNS = _named(
    """αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa
    λlambda μmu µmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi
    χchi ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
    ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∙cdot ∘circ •bullet ⋆star ⊕oplus ⊖ominus ⊗otimes ⊙odot
    ≤leq ≥geq ⩽leqslant ⩾geqslant ≠neq ≈approx ≡equiv ∼sim ~sim ≃simeq ≅cong ∝propto ≪ll ≫gg
    ≺prec ≻succ ≜triangleq ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup ∩cap
    ∖setminus ∅emptyset ∀forall ∃exists ∄nexists ¬neg ∧wedge ∨vee ⊢vdash ⊨models ⊤top ⊥perp
    ∥parallel ∣mid ∠angle △triangle □square ∴therefore ∵because ∞infty ∂partial ∇nabla ℏhbar ℓell
    ℵaleph ℜRe ℑIm ℘wp †dagger →rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow
    ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ⟶longrightarrow ⟵longleftarrow
    ⟹Longrightarrow ⟺Longleftrightarrow ⇌rightleftharpoons …ldots ⋯cdots ⋮vdots ⋱ddots √surd
    ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ∯oiint ∰oiiint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge
    ⨁bigoplus ⨂bigotimes ⨀bigodot ⟨langle ⟩rangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil
    ◦circ ⊘oslash ⊎uplus ⊔sqcup ⊓sqcap ⋄diamond ≀wr ⋉ltimes ⋊rtimes ⊞boxplus ⊠boxtimes ≍asymp
    ≦leqq ≧geqq ≲lesssim ≳gtrsim ⪯preceq ⪰succeq ≼preccurlyeq ≽succcurlyeq ≐doteq ⊊subsetneq
    ⊑sqsubseteq ⊒sqsupseteq ⊣dashv ∤nmid ≰nleq ≱ngeq ≮nless ≯ngtr ≁nsim ⊈nsubseteq ↪hookrightarrow
    ↩hookleftarrow ⟷longleftrightarrow ⟸Longleftarrow ⟼longmapsto ⇋leftrightharpoons ↗nearrow
    ↘searrow ⇑Uparrow ⇓Downarrow ⇝rightsquigarrow ↠twoheadrightarrow ⇀rightharpoonup
    ⇄rightleftarrows
    ⇆leftrightarrows ⨄biguplus ⨆bigsqcup ‡ddagger ▽triangledown ◁triangleleft ▷triangleright
    ⊲vartriangleleft ⊳vartriangleright ⊺intercal ∁complement ♭flat ♮natural ♯sharp ϰvarkappa
    \u2329langle \u232arangle ‖Vert \\backslash"""
) | {
    **{sign: "\\" + sign for sign in "{}#$%&_"},
    **dict.fromkeys("\u200b\u2061\u2062\u2063\u2064", ""),
    "\u2003": "\\quad ",
    **dict.fromkeys("\xa0\u2002\u2004\u2005\u2009", "\\,"),
    "−": "-",
    "–": "-",
    "∗": "*",
    "′": "'",
    "″": "''",
    "°": "^{\\circ}",
    "^": "\\hat{}",
    "ⅆ": "d",
    "ⅇ": "e",
    "ⅈ": "i",
    "ℎ": "h",
    "℃": "^{\\circ}C",
    "⟦": "[",
    "⟧": "]",
    **{sign: f"\\mathbb{{{unicodedata.normalize('NFKC', sign)}}}" for sign in "ℂℕℙℚℝℤ"},
}
_TEXT_SIGNS = {sign: "\\" + sign for sign in "{}#$%&_"} | {
    "\\": "\\textbackslash{}",
    "^": "\\^{}",
    "~": "\\~{}",
}
ACCENTS = _named(
    """\u0300grave \u0301acute \u0302hat \u0303tilde \u0304bar \u0305bar \u0306breve \u0307dot
    \u0308ddot \u030ccheck \u20d6overleftarrow \u20d7vec \u20dbdddot \u20e1overleftrightarrow
    ¯bar ^hat ~tilde →vec ⏞overbrace ⏟underbrace"""
)
ALPHABETS = {
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
    "sans-serif": "mathsf",
    "monospace": "mathtt",
}
FUNCTIONS = frozenset(
    {
        *("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "arcsin"),
        *("arccos", "arctan", "log", "ln", "lg", "exp", "lim", "max", "min", "sup", "inf", "det"),
        *("dim", "gcd", "arg", "deg", "ker", "Pr"),
    }
)
_TO_MATH, _TO_TEXT = str.maketrans(SIGNS), str.maketrans(_TEXT_SIGNS)
_WORDS = re.compile("[\u3000-\u3007\u300a-\u9fff\uac00-\ud7af\uff00-\uffef]+")
_SPARE_SPACE = re.compile(r"(\\[A-Za-z]+) +(?![A-Za-z ])")


def as_math(text: str) -> str:
    return _WORDS.sub(r"\\text{\g<0>}", text.translate(_TO_MATH))


def as_text(text: str) -> str:
    return f"\\text{{{text.translate(_TO_TEXT)}}}"


def environment(name: str, lines: list[str]) -> str:
    return f"\\begin{{{name}}}" + " \\\\ ".join(lines) + f"\\end{{{name}}}"


def tidy(latex: str) -> str:
    return _SPARE_SPACE.sub(r"\1", latex).strip()
