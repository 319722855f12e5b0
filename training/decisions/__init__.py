"""One module for each model, of the same name.

Each has `examples(document)`, which yields `Examples`, and may have `SETTINGS` for the trainer.
One that needs other documents than the shared ones has `documents(shared, corpora, cache)`.
"""
