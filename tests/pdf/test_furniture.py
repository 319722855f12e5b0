"""Only what repeats exactly, or counts with the page, is hidden."""

import pytest

from tests.pdf.building import BOLD, CHINESE


def with_margin_lines(pdf, lines, y=770, size=10, font="Helvetica"):
    for line in lines:
        pdf.prose(60, 200)
        pdf.text(60, y, line, size, font)
        pdf.next_page()
    return pdf.convert()


def hidden(document):
    return [element.text for element in document.elements if element.metadata.get("hidden")]


@pytest.mark.parametrize("y", [45, 770])
@pytest.mark.parametrize("size", [8, 10, 13])
@pytest.mark.parametrize(
    "lines",
    [
        ["Total to pay: 84.00", "Total to pay: 160.00", "Total to pay: 12.50"],
        ["Total 50.00", "Total 50.00", "Total 72.10", "Total 18.00", "Total 9.99"],
        ["Net pay 2100", "Net pay 2100", "Net pay 2250"],
        ["Due: 40", "Due: 40", "Due: 15", "Due: 15"],
        ["Invoice No. 17", "Invoice No. 18", "Invoice No. 19"],
        ["Order 204171", "Order 204172", "Order 204173"],
        ["Due 3 March 2024", "Due 9 March 2024", "Due 27 March 2024"],
        ["4820", "975", "1206"],
    ],
)
def test_figures_that_differ_from_page_to_page_are_kept(pdf, lines, size, y):
    markdown = with_margin_lines(pdf, lines, y, size).to_markdown()

    assert [markdown.count(line) for line in lines] == [lines.count(line) for line in lines]


@pytest.mark.parametrize(
    "lines",
    [
        ["7", "8", "9"],
        ["- 1 -", "- 2 -", "- 3 -"],
        ["iii", "iv", "v"],
        ["68 / 195", "69 / 195", "70 / 195"],
        ["Rev. 2, page 4 of 15", "Rev. 2, page 5 of 15", "Rev. 2, page 6 of 15"],
        ["Harbour guide 2024 12", "Harbour guide 2024 13", "Harbour guide 2024 14"],
        ["Part 1", "Part 1", "Part 1", "Part 7", "Part 7"],
    ],
)
def test_what_counts_with_the_page_or_repeats_is_hidden(pdf, lines):
    assert hidden(with_margin_lines(pdf, lines)) == lines


@pytest.mark.parametrize("y", [660, 720, 770])
@pytest.mark.parametrize(
    "form",
    [
        *("第{}页 共3页", "共3页 第{}页", "第{}页/共3页", "页码：{}", "－{}－", "― {} ―", "·{}·"),
        *("～ {} ～", "Page | {}", "{} | Page", "{} | P a g e"),
    ],
)
def test_a_page_number_is_hidden_in_any_dress(pdf, form, y):
    lines = list(map(form.format, (1, 2, 3)))

    document = with_margin_lines(pdf, lines, y, 14, CHINESE if not form.isascii() else "Helvetica")

    assert len(hidden(document)) == 3


def test_a_sum_that_opens_a_page_is_no_page_number(pdf):
    for number in range(1, 5):
        pdf.prose(60, 200)
        pdf.text(300, 775, str(number))
        if number == 3:
            pdf.text(400, 50, "4820")
        pdf.next_page()

    assert hidden(pdf.convert()) == ["1", "2", "3", "4"]


def test_a_bold_heading_that_counts_with_the_pages_is_kept(pdf):
    lines = ["Question 1", "Question 2", "Question 3"]

    assert hidden(with_margin_lines(pdf, lines, 50, 13, BOLD)) == []


def test_a_page_number_right_under_a_table_is_hidden(pdf):
    for number in range(1, 4):
        pdf.table(672, [["Berth", "Dues"], [f"North {number}", "120"], ["South", "95"]])
        pdf.text(280, 743, f"{number} / 3", 8)
        pdf.prose(60, 200)
        pdf.next_page()

    assert hidden(pdf.convert()) == ["1 / 3", "2 / 3", "3 / 3"]


def test_a_header_that_stands_once_is_hidden_only_if_it_repeats_a_heading(pdf):
    for header in ["MOORINGS"] * 4 + ["TIDES", "Carried forward"]:
        pdf.text(60, 45, header, 8)
        if header == "TIDES":
            pdf.text(60, 150, "Tides", 14, BOLD)
        pdf.prose(60, 200)
        pdf.next_page()

    assert hidden(pdf.convert()) == ["MOORINGS"] * 4 + ["TIDES"]


def test_a_small_record_number_is_kept_where_the_page_has_its_own(pdf):
    for page in range(1, 4):
        pdf.text(60, 40, f"Account {5000 + page}", 8)
        pdf.prose(60, 200)
        pdf.text(300, 770, f"Page {page}", 8)
        pdf.next_page()

    assert hidden(pdf.convert()) == ["Page 1", "Page 2", "Page 3"]


def test_a_footer_is_hidden_whether_its_lines_make_one_paragraph_or_two(pdf):
    for page in range(1, 7):
        pdf.prose(60, 200)
        pdf.text(60, 745, "Issued by the harbour office under the rules of the", 8)
        if page == 3:
            pdf.text(60, 754.5, f"county, for the use of its members, page {page}", 8)
        else:
            pdf.text(290, 754.5, f"county, for the use of its members, page {page}", 8)
        pdf.next_page()

    assert "harbour office" not in pdf.convert().to_markdown()


def with_floating_lines(pdf, lines, x=290, size=10, font="Helvetica"):
    for number, line in enumerate(lines):
        pdf.prose(60, 200 + 90 * number)
        pdf.text(x, 270 + 90 * number, line, size, font)
        pdf.next_page()
    return pdf.convert()


@pytest.mark.parametrize(
    ("lines", "x"),
    [
        (["41", "42", "43"], 290),
        (["[Page 5]", "[Page 6]"], 60),
        (["2021 Form 10-K 26", "2021 Form 10-K 27", "2021 Form 10-K 28"], 450),
    ],
)
def test_a_page_number_is_hidden_wherever_the_text_ends(pdf, lines, x):
    assert hidden(with_floating_lines(pdf, lines, x)) == lines


@pytest.mark.parametrize(
    "lines",
    [["41", "42"], ["41", "97", "43"], ["Seat 12", "Seat 13", "Seat 14"], ["$7", "$8", "$9"]],
)
def test_a_last_line_that_does_not_number_the_pages_is_kept(pdf, lines):
    assert hidden(with_floating_lines(pdf, lines, x=60)) == []


def test_what_repeats_beside_such_a_number_is_hidden_with_it(pdf):
    for number in (1, 2, 3):
        pdf.prose(60, 200)
        pdf.text(60, 600, "Standards Track")
        pdf.text(480, 600, f"[Page {number}]")
        pdf.next_page()

    markdown = pdf.convert().to_markdown()

    assert "Standards" not in markdown
    assert "Page" not in markdown


def test_the_numerator_of_a_fraction_is_no_page_number(pdf):
    pdf.prose(60, 200)
    pdf.next_page()
    pdf.prose(60, 200)
    for x, denominator in [(150, "3"), (300, "7")]:
        pdf.text(x, 748, "2")
        pdf.rule(x - 1, 752, x + 7, 752)
        pdf.text(x, 765, denominator)

    assert hidden(pdf.convert()) == []


@pytest.mark.parametrize("y", [45, 770])
@pytest.mark.parametrize("line", ["合计：￥1,200.00", "人民币壹仟元整", "Total 84.00", "USD 24"])
def test_a_total_is_kept_though_every_record_has_the_same(pdf, line, y):
    document = with_margin_lines(
        pdf, [line] * 3, y, font="Helvetica" if line.isascii() else CHINESE
    )

    assert not hidden(document)


@pytest.mark.parametrize(
    ("label", "figures", "is_kept"),
    [
        ("Balance carried forward", ["500.00"] * 3, True),
        ("Total", ["120", "121", "122"], True),
        ("Balance sheet", ["120", "121", "122"], False),
    ],
)
def test_a_total_is_kept_with_the_label_far_to_its_left(pdf, label, figures, is_kept):
    for figure in figures:
        pdf.prose(60, 200)
        pdf.text(60, 770, label)
        pdf.text(500, 770, figure)
        pdf.next_page()

    assert len(hidden(pdf.convert())) == (0 if is_kept else 6)


def test_a_line_under_the_pages_own_text_is_no_header(pdf):
    for plan in ("Bronze", "Silver", "Gold"):
        pdf.text(60, 70, f"{plan} plan", 16, BOLD)
        pdf.text(60, 105, "Includes the use of the slipway in all seasons.")
        pdf.prose(60, 130)
        pdf.next_page()

    assert not hidden(pdf.convert())
