"""Excel workbooks since 2007."""
