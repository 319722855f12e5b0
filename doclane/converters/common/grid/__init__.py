"""What workbooks share. A reader fills a grid of displayed values; `layout` makes elements."""
