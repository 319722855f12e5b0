import random
import re
import tracemalloc

import pytest
from markdown_it.parser_inline import ParserInline

from doclane.converters.common.html import markdown, markdown_limits
from tests.converters.support import convert, refusal

MIXED = """# Title

See [the plan][p], a note[^1] and ![a [small] picture](https://example.com/a.png).

- [x] done
- open
  1. inner

     more
  2. `[`next
- last

> Quoted
>
> ```py
> code
> ```

| a | b |
| - | - |
| 1 | [two `]`](https://example.com/2) |

[^1]: The note.

[p]: https://example.com/plan
"""


@pytest.mark.parametrize("unit", ["[", "![", "[^", "a <![CDATA[", "[[[[[[[[[a]"])
def test_a_bracket_costs_few_steps_and_links_beside_it_stay(tmp_path, monkeypatch, unit):
    steps, skip = [], ParserInline.skipToken
    monkeypatch.setattr(ParserInline, "skipToken", lambda *a: steps.append(skip(*a)))

    [element] = convert(tmp_path, "a.md", f"{unit * 2000} [end](https://example.com/)").elements

    assert element.text == f"{unit * 2000} end" and len(element.metadata["marks"]) == 1
    assert len(steps) < 4 * len(unit) * 2000


def test_the_limits_change_no_element(tmp_path, monkeypatch):
    whole = convert(tmp_path, "a.md", MIXED)
    monkeypatch.setattr(markdown_limits, "FEW_BRACKETS", 0)
    for size in range(1, 12):
        monkeypatch.setattr(markdown_limits, "BATCH_TOKENS", size)
        assert convert(tmp_path, "a.md", MIXED).elements == whole.elements
    assert "[the plan](https://example.com/plan)" in whole.to_markdown()


@pytest.mark.parametrize("unit", ["a\n\n", "- a\n"])
def test_tiny_blocks_take_little_more_memory_than_their_elements(tmp_path, monkeypatch, unit):
    monkeypatch.setattr(markdown_limits, "BATCH_TOKENS", 200)
    convert(tmp_path, "a.md", unit)
    tracemalloc.start()
    document = convert(tmp_path, "a.md", unit * 3000)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert len(document.elements) == 3000 and peak < 3 * kept


def test_a_paragraph_of_endless_markup_is_too_large(tmp_path):
    assert refusal(tmp_path, "a.md", "*a* " * 300_000) == "too_large"


def test_the_short_ways_for_plain_text_change_no_element(tmp_path, monkeypatch):
    lines = 'word/两 句。/a > "b"!/a | b/- | -/Ⅳ x/end /\u3000wide/===/---/- item/  in/1. one'
    lines += "/> q/    code/```/<div>/<b>/*a*/<h2>/<li>/<table><tr><td>/[^1]: n/a[^1]/# h/[x]: u"
    lines = f"2.5/{lines}/7/2)/+/:-:/(a)/a  ".split("/")
    rng = random.Random(1)

    def text():
        chosen = (rng.choice(lines[: rng.choice([4, len(lines)])]) for _ in range(12))
        return "".join(line + rng.choice(["\n", "\n\n", "\n\n", "\n\n\n"]) for line in chosen)

    texts = [text() for _ in range(150)]
    quick = [convert(tmp_path, "a.md", text).elements for text in texts]
    monkeypatch.setattr(markdown_limits, "_PLAIN_PARAGRAPHS", re.compile("(?!)"))
    monkeypatch.setattr(markdown, "is_plain", lambda _: False)

    assert [convert(tmp_path, "a.md", text).elements for text in texts] == quick


@pytest.mark.parametrize("batch", [3, 1000])
@pytest.mark.parametrize("prefix", ["", "> "])
def test_cells_beyond_the_header_are_kept(tmp_path, monkeypatch, batch, prefix):
    monkeypatch.setattr(markdown_limits, "BATCH_TOKENS", batch)
    lines = ["| a | b |", "|:-|-:|", "| 1 | 2 | *3* | x \\| y |", "4 | 5 | 6", "| 7 |", "| | 8 | |"]
    [table] = convert(tmp_path, "a.md", "".join(f"{prefix}{line}\n" for line in lines)).elements

    assert table.metadata["rows"] == [
        ["a", "b", "", ""],
        ["1", "2", "3", "x | y"],
        ["4", "5", "6", ""],
        ["7", "", "", ""],
        ["", "8", "", ""],
    ]
