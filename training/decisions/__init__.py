"""One module for each model, of the same name.

Each has `examples(document)`, which yields `Examples`, and may have `SETTINGS` for the trainer.
"""
