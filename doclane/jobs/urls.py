"""Sources that are URLs. All from the query on is a secret, as in a presigned link."""

import re

_URL = re.compile(r"https?://", re.IGNORECASE)


def is_url(source: str) -> bool:
    return _URL.match(source) is not None


def split_query(source: str) -> tuple[str, str]:
    """What may be shown of a source, and a URL's query with its question mark."""
    if not is_url(source):
        return source, ""
    shown, mark, query = source.partition("#")[0].partition("?")
    return shown, mark + query
