"""Size text for a model whose tokenizer is not at hand."""

_CHEAP = b"abcdefghijklmnopqrstuvwxyz "


def estimate_max_tokens(text: str) -> int:
    """A high estimate: a token for each byte, but one for two lower-case letters or spaces.

    Small vocabularies do spend a token on each digit and three on a Chinese character.
    """
    data = text.encode()
    dear = len(data.translate(None, _CHEAP))
    return dear + (len(data) - dear + 1) // 2
