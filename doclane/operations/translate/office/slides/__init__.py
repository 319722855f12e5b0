"""Slides: where their text stands, and fitting it there."""
