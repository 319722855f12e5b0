"""Convert the documents inside a file, and join them to it."""
