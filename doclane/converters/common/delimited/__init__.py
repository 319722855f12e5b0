"""Split delimited text, both to tell it from prose and to read it."""
