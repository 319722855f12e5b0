"""Workbooks: their text, and the formulas that must still give their values."""
