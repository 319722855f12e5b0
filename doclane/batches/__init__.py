"""Batches: one task for a list or a folder of files, fed in as jobs while there is room."""
