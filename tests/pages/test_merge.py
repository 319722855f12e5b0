from doclane.document import Document, Page, Source
from doclane.pages.content import PageContent, Run
from doclane.pages.merge import merge_pages
from doclane.pages.page import analyse_page


def page(number, text, **more):
    runs = [Run(text, 60, 300, 260, 311, 10)]
    return analyse_page(PageContent(Page(number, 600, 800, "pt"), 600, 800, runs, **more))


def merged(*pages):
    document = Document(Source("page", "pdf", 1, ""))
    merge_pages(pages, document)
    return document


def test_hidden_text_follows_its_page_and_stays_out_of_the_markdown():
    hidden = {"watermark": [Run("Draft", 200, 100, 300, 140, 36)]}

    document = merged(page(1, "The tide is in.", hidden=hidden), page(2, "The tide is out."))

    assert document.to_markdown() == "The tide is in.\n\nThe tide is out.\n"
    draft = document.elements[1]
    assert (draft.text, draft.page, draft.bbox) == ("Draft", 1, (200, 100, 300, 140))
    assert draft.metadata == {"role": "watermark", "hidden": True}


def test_a_doubt_about_a_block_warns_of_its_page():
    second = page(2, "The tide is out.")
    second.blocks[0].doubt = "a table was written as lines"

    (warning,) = merged(page(1, "The tide is in."), second).warnings

    assert (warning.code, warning.page) == ("doubtful_layout", 2)
    assert "a table was written as lines" in warning.message
