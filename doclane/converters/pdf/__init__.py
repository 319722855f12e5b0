"""PDF, read with PDFium and analysed by `doclane.pages`."""
