"""HTML as elements, for all that is made of it: pages, EPUB, Markdown and mail."""
