"""Imported by the fork server, so that every new child starts warm."""

import gc
import signal
from importlib import import_module

# The server ignores Ctrl-C only once it has loaded this, and until then would print a traceback.
signal.signal(signal.SIGINT, signal.SIG_IGN)


def _warm() -> None:
    from doclane.converters.common.encoding import detect_encoding
    from doclane.converters.registry import FORMATS, reader_for
    from doclane.operations.registry import operation_named

    import_module("doclane.pool.child")
    # Loaded here, a reader's memory is shared by all children. OCR and speech are for few of them.
    for format in FORMATS.values():
        if format.preload:
            reader_for(format.name)
    detect_encoding(b"caf\xe9")  # chardet unpacks 25 MB of tables for any text, even ASCII
    operation_named("convert").options.parse({})


_warm()
gc.freeze()  # the collector would otherwise touch, and so copy, every inherited page
