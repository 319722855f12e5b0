"""Open and draw PDFs with PDFium, for the PDF reader and for operations."""
