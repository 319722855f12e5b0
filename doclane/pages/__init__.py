"""Page analysis that does not know where the text came from.

    content.PageContent ── page.analyse_page ─▶ result.PageResult ── merge.merge_pages ─▶ Document

`analyse_page` sees one page and gives a serializable result, so pages can be read anywhere and in
any order. `merge_pages` does all that crosses pages.
"""
