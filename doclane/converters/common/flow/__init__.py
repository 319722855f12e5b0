"""Builders shared by the readers of flowing text: HTML, ODF, RTF and binary Word."""
