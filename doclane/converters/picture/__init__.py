"""Picture files, by OCR."""
