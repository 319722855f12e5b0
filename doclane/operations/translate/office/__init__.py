"""Translate Office files in place: their text changes, and what depends on it."""
