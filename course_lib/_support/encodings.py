"""Finds the encoding of names that were saved in a code page, which a file does not record."""

import codecs
import re
from collections.abc import Collection


def encoding_of(text: bytes, candidates: Collection[str]) -> str:
    """The likeliest of the `candidates` for the encoding of a list of paths or a table."""
    if text.isascii():
        return "ascii"
    import chardet  # slow to import, and most data does not need it

    # Only the accented names are evidence, and a thousand repeats of one would mislead.
    names = dict.fromkeys(name for name in re.split(rb"[/,;\t\r\n]", text) if not name.isascii())
    sample = text if b"\0" in text else b"\n".join(names)  # UTF-16 cannot be cut up
    wanted = {codecs.lookup(name).name for name in candidates}
    guesses = (guess["encoding"] for guess in chardet.detect_all(sample, ignore_threshold=True))
    return next((name for name in guesses if name and codecs.lookup(name).name in wanted), "utf-8")
