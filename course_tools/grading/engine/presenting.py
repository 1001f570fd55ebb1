"""What a student gave for a question: as text, as HTML for the marker, and as a digest."""

import html
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from urllib.parse import unquote

from course_tools.grading.engine.beside import TEXT, text_of
from course_tools.grading.engine.graded import answer_digest
from course_tools.grading.engine.guest.protocol import MAX_OUTPUT
from course_tools.grading.engine.session import CellRun
from course_tools.grading.engine.submission import SubmittedCell
from course_tools.grading.engine.written import Given, Part
from course_tools.grading.pictures import decoded
from course_tools.grading.typeset import EMBEDDED_PICTURE, as_typed, figures, typeset

MAX_TEXT = 100_000  # characters of one cell, file or answer
MAX_FILES = 20  # shown with an answer; the rest are named
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def text_of_answer(given: Given) -> str:
    texts = []
    for part in given.parts:
        text = EMBEDDED_PICTURE.sub("data:...", part.cell.source.strip())
        texts.append(text if part.in_place else f"[{_place(part)}]\n{text}")
    for name, content in given.files:
        text = text_of(content).strip() if _suffix(name) in TEXT else ""
        texts.append(f"[{_file(name)}]\n{text}".strip())
    return truncated("\n\n".join(texts), MAX_TEXT)


def html_of_answer(given: Given, runs: Mapping[int, CellRun]) -> str:
    """`runs` is keyed by the student's cell numbers."""
    pieces = []
    for part in given.parts:
        pieces += [] if part.in_place else [_caption(_place(part))]
        if part.cell.is_code:
            pieces.append(as_typed(truncated(part.cell.source.strip("\n"), MAX_TEXT)))
            pieces.append(html_of_output(part.cell, runs.get(part.number)))
        else:
            pieces.append(html_of_text(part.cell))
    for count, (name, content) in enumerate(given.files):
        pieces.append(_caption(_file(name)))
        if count < MAX_FILES:
            pieces.append(_html_of_file(name, content))
    return "".join(pieces)


def html_of_text(cell: SubmittedCell) -> str:
    return typeset(cell.source, {name: decoded(text) for name, text in _linked(cell)})


def html_of_output(cell: SubmittedCell, run: CellRun | None) -> str:
    """What the cell gave here and, where that falls short, what the student's Jupyter showed."""
    pieces = [_output(run.output, run.figures)] if run else []
    fell_short = run is None or run.problems or len(run.figures) < len(cell.saved_pictures)
    if fell_short and (cell.saved_pictures or cell.saved_text):
        pieces.append(_caption("As saved in the student's notebook, and not run again:"))
        pieces.append(_output(cell.saved_text, list(cell.saved_pictures)))
    return "".join(pieces)


def digest_of(given: Given) -> str:
    """Output is left out, because it follows from the code and varies with whoever ran it."""
    text = "\n".join(part.cell.source.strip() for part in given.parts)
    pictures = [decoded(each) for part in given.parts for _, each in _linked(part.cell)]
    return answer_digest(text, [*pictures, *sorted(content for _, content in given.files)])


def truncated(text: str, limit: int) -> str:
    text = text.encode(errors="replace").decode()
    return text if len(text) <= limit else f"{text[:limit]}\n[truncated]\n"


def _linked(cell: SubmittedCell) -> Iterator[tuple[str, str]]:
    """A notebook may keep a picture that the student has taken out of their text."""
    source = unquote(cell.source) if cell.attachments else ""
    return (each for each in cell.attachments if f"attachment:{each[0]}" in source)


def _output(text: str, pictures: list[str]) -> str:
    printed = as_typed(truncated(text, MAX_OUTPUT)) if text else ""
    return printed + figures(map(decoded, pictures))


def _html_of_file(name: str, content: bytes) -> str:
    suffix = _suffix(name)
    if suffix in _PICTURES:
        return figures([content])
    if suffix not in TEXT:
        return "<p>It is not shown here: open it among the submitted files.</p>"
    text = truncated(text_of(content), MAX_TEXT)
    return typeset(text) if suffix in (".md", ".markdown") else as_typed(text)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _place(part: Part) -> str:
    return f"Found in cell {part.number} of the notebook, outside the answer cell:"


def _file(name: str) -> str:
    return f"Handed in beside the notebook: {name}"


def _caption(text: str) -> str:
    return f"<p><em>{html.escape(text)}</em></p>"
