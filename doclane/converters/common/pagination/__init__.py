"""Give the elements of a word-processor file the pages and boxes that LibreOffice lays out."""
