"""Names that were saved in a code page, which the file does not name."""

from collections.abc import Iterable

import chardet

# Each one more makes the others less certain, so these are the most used.
SPREADSHEETS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman", "cp1251", "gb18030")
ZIPS = ("utf-8", "cp850", "cp866", "gb18030")


def encoding_of(names: Iterable[bytes], candidates: tuple[str, ...]) -> str:
    """Ids and addresses say nothing about it, so only names beyond ASCII are weighed."""
    sample = b" ".join(name for name in names if not name.isascii())
    found = chardet.detect(sample, include_encodings=candidates, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"
