"""Decide a document's outline from the numbers and the type of its lines. Knows no geometry."""
