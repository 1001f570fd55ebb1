"""Reads a submitted file, however it was saved, keeping only text, identifiers and pictures."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from course_tools.grading.engine.graded import NeedsAttention
from course_tools.grading.engine.prose import trimmed
from course_tools.grading.typeset import EMBEDDED_PICTURE

MAX_NOTEBOOK_BYTES = 100 * 10**6
MAX_CELLS = 2_000
MAX_CODE_CHARACTERS = 1_000_000
MAX_TEXT_CHARACTERS = 1_000_000

_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an office document",
    b"<": "a web page",
    b"{\\rtf": "a rich-text document",
}
_ASK = "Ask the student for the .ipynb file."
# A pattern, not a parser: no student's code is parsed in this process.
_FUNCTION = re.compile(r"^(?:def +(\w+) *\(|(\w+) *= *lambda\b)", re.MULTILINE)


@dataclass(frozen=True)
class SubmittedCell:
    is_code: bool
    source: str
    grade_id: str = ""
    cell_id: str = ""
    attachments: tuple[tuple[str, str], ...] = ()  # pasted pictures, by name and still encoded
    # What the student's own Jupyter showed. It could be stale or forged, so it earns nothing.
    saved_pictures: tuple[str, ...] = ()
    saved_text: str = ""
    saved_errors: str = ""

    @cached_property
    def trimmed(self) -> str:
        return trimmed(self.source)

    @cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(plain or named for plain, named in _FUNCTION.findall(self.source))


@dataclass(frozen=True)
class Submission:
    cells: list[SubmittedCell]
    python: tuple[int, ...]  # the version that it records, if any

    @cached_property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if cell.is_code)


def read_submission(data: bytes) -> Submission:
    if len(data) > MAX_NOTEBOOK_BYTES:
        raise NeedsAttention(
            f"The file is larger than {MAX_NOTEBOOK_BYTES // 10**6} MB. "
            "Ask the student to clear its outputs and save it again."
        )
    notebook = _parse(data)
    listed = _field(notebook, "cells")
    if not isinstance(listed, list):
        raise NeedsAttention(f"The file is JSON, but not a Jupyter notebook of format 4. {_ASK}")
    if len(listed) > MAX_CELLS:
        raise NeedsAttention(
            f"The notebook has more than {MAX_CELLS:,} cells. Ask for a shorter one."
        )
    cells = [_read_cell(cell, number) for number, cell in enumerate(listed, 1)]
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE_CHARACTERS:
        raise NeedsAttention(
            f"The notebook has more than {MAX_CODE_CHARACTERS:,} characters of code. "
            "Ask for a shorter one."
        )
    texts = (EMBEDDED_PICTURE.sub("", cell.source) for cell in cells if not cell.is_code)
    if sum(map(len, texts)) > MAX_TEXT_CHARACTERS:
        raise NeedsAttention(
            f"The notebook has more than {MAX_TEXT_CHARACTERS:,} characters of text. "
            "Ask for a shorter one."
        )
    version = _field(_field(_field(notebook, "metadata"), "language_info"), "version")
    return Submission(cells, tuple(map(int, re.findall(r"\d{1,3}", str(version))[:2])))


def _parse(data: bytes) -> Any:
    try:
        return json.loads(data, strict=False)  # given bytes, it copes with byte-order marks
    except UnicodeDecodeError:
        cause = "is not saved as UTF-8, or is cut short"
    except json.JSONDecodeError as error:
        cause = f"is cut short or damaged: its JSON breaks at line {error.lineno}"
    except (RecursionError, ValueError):
        cause = "is damaged: its JSON is nested too deeply or holds an enormous number"
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    kind = next((kind for mark, kind in _OTHER_FORMATS.items() if start.startswith(mark)), None)
    if not start:
        cause = "is empty"
    elif kind or b"{" not in start[:4]:
        cause = f"is {kind or 'a script, plain text or another kind of file'}, not a notebook"
    raise NeedsAttention(f"The file {cause}. {_ASK}")


def _read_cell(cell: Any, number: int) -> SubmittedCell:
    source = _field(cell, "source")
    lines = source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        raise NeedsAttention(f"The notebook is damaged: cell {number} has no readable text. {_ASK}")
    metadata, attached = _field(cell, "metadata"), _field(cell, "attachments")
    attached = attached if isinstance(attached, dict) else {}
    outputs = saved if isinstance(saved := _field(cell, "outputs"), list) else []
    errors = [_field(output, key) for output in outputs for key in ("evalue", "traceback")]
    return SubmittedCell(
        is_code=_field(cell, "cell_type") == "code",
        source=_text(lines).replace("\r\n", "\n").replace("\r", "\n"),
        grade_id=str(_field(_field(metadata, "nbgrader"), "grade_id") or ""),
        cell_id=str(_field(cell, "id") or _field(metadata, "id") or ""),  # Colab uses the second
        attachments=tuple((_text(name), _picture(kinds)) for name, kinds in attached.items()),
        saved_pictures=tuple(filter(None, (_picture(_field(each, "data")) for each in outputs))),
        saved_text=_text(list(map(_printed, outputs))),
        saved_errors=_text(list(map(_text, errors))),
    )


def _printed(output: Any) -> str:
    shown = _field(output, "data")
    return "" if _picture(shown) else _text(_field(output, "text") or _field(shown, "text/plain"))


def _picture(kinds: Any) -> str:
    """A notebook keeps a picture under its media type."""
    listed = kinds.items() if isinstance(kinds, dict) else ()
    return next((_text(value) for kind, value in listed if kind.startswith("image/")), "")


def _text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair


def _field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None
