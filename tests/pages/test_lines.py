from hypothesis import given, settings
from hypothesis import strategies as st

from doclane.pages.content import Run, Style
from doclane.pages.lines import build_lines

WORDS = ["tide", "a", "1,580", "moorings", "泊位", "(north)"]
# A word, the gap before it in ems, and how far a script after it is raised.
pieces = st.tuples(
    st.sampled_from(WORDS), st.sampled_from([0, 0.25, 0.4, 2]), st.sampled_from([None, None, 4, -2])
)


def run(text, left, baseline, size):
    right = left + len(text) * size / 2
    return Run(text, left, baseline - 0.85 * size, right, baseline + 0.22 * size, size, Style("f"))


def read(runs):
    return sorted((round(line.bottom), line.left, line.text) for line in build_lines(runs))


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(pieces, min_size=1, max_size=6), min_size=1, max_size=4), st.randoms())
def test_lines_are_the_same_in_whatever_order_their_pieces_were_drawn(rows, random):
    runs = []
    for number, row in enumerate(rows):
        x, baseline = 50, 100 + 14 * number
        for word, gap, rise in row:
            runs.append(run(word, x + 10 * gap, baseline, 10))
            if rise:
                runs.append(run("2", runs[-1].right, baseline - rise, 7))
            x = runs[-1].right
    assert read(random.sample(runs, len(runs))) == read(runs)
