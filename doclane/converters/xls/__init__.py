"""Excel workbooks up to 2003, binary or XML."""
