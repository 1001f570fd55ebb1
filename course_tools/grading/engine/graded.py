"""What grading one submission gives back. All of it can be pickled."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from course_lib.checks import Section
from course_tools.errors import CourseError
from course_tools.grading.engine.prose import trimmed
from course_tools.grading.typeset import typeset

METADATA_KEY = "graded"  # where the autograded notebook keeps the rest of `Graded`
_FOUND_ELSEWHERE_BY_0_1 = (
    "[Nothing was written here. This text was found elsewhere in the notebook.]"
)


class NeedsAttention(CourseError):
    """A file cannot be graded as it is. The message gives the cause; it gets no score."""


class OtherAssignment(NeedsAttention):
    """The file is a readable notebook, but not of this assignment."""


@dataclass(frozen=True)
class Inspection:
    """What can be told about a submission without running it."""

    fingerprint: str  # equal for two files with the same answers, however they were saved
    untouched: bool  # nothing differs from the released notebook


@dataclass(frozen=True)
class Verdict:
    """The result of one test cell. `hint` is plain text that is safe to show the student."""

    grade_id: str
    task: str  # the title of the heading above the cell
    points: float
    max_points: float
    code: str | None = None  # the kind of mistake, or None for a pass
    hint: str = ""
    section: Section | None = None
    doubt: str = ""  # for the instructor: why this failure may be the grader's, not the student's

    @property
    def passed(self) -> bool:
        return self.code is None


@dataclass(frozen=True)
class WrittenAnswer:
    """A cell that is marked by hand. `text` is the student's own: escape it."""

    grade_id: str
    task: str
    max_points: float
    text: str
    answered: bool  # nbgrader scores an unanswered cell 0 and leaves the others unmarked
    html: str  # all that the student gave for it: sanitized, typeset and self-contained
    digest: str  # changes exactly when what the student gave for it does


class NoteKind(StrEnum):
    SYNTAX = "syntax"  # a cell is not valid Python
    RAISED = "raised"  # a statement raised an error
    SKIPPED = "skipped"  # a statement hung or crashed, or there was no time left for it
    UNSUPPORTED = "unsupported"  # it may work in the student's Jupyter, but does not here
    UNSORTED = "unsorted"  # kept by release 0.1, which had no kinds


@dataclass(frozen=True)
class Note:
    """Something that happened in a student's cell. `text` is plain, and complete in itself."""

    kind: NoteKind
    text: str


@dataclass(frozen=True)
class Graded:
    verdicts: tuple[Verdict, ...]
    written: tuple[WrittenAnswer, ...]
    notes: tuple[Note, ...]
    notebook: str  # JSON of the autograded notebook: no hidden test, and nothing that can run

    @classmethod
    def from_notebook(cls, notebook: str) -> "Graded":
        """Read an autograded notebook back. Raises ValueError if this grader did not write it."""
        try:
            kept = json.loads(notebook)["metadata"][METADATA_KEY]
            verdicts = tuple(map(_verdict, kept["verdicts"]))
            written = tuple(map(_written, kept["written"]))
            return cls(verdicts, written, tuple(map(_note, kept["notes"])), notebook)
        except (KeyError, TypeError) as error:
            raise ValueError("This notebook holds no results of the course's grader.") from error

    @property
    def auto_score(self) -> float:
        return sum(verdict.points for verdict in self.verdicts)


def answer_digest(text: str, pictures_and_files: Iterable[bytes] = ()) -> str:
    """Marks are tied to this, so it must stay the same from one release to the next."""
    digest = hashlib.sha256(trimmed(text.strip()).encode())
    for content in pictures_and_files:
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()


def _verdict(kept: dict[str, Any]) -> Verdict:
    place = kept["section"]  # release 0.1 also kept its path
    kept["section"] = place and Section(place["chapter"], place["title"])
    return Verdict(**kept)


def _written(kept: dict[str, Any]) -> WrittenAnswer:
    if "digest" not in kept:  # release 0.1 kept only the text
        text = kept["text"] if kept["answered"] else ""
        digest = answer_digest(text.removeprefix(_FOUND_ELSEWHERE_BY_0_1))
        kept = kept | {"html": typeset(text), "digest": digest}
    return WrittenAnswer(**kept)


def _note(kept: str | dict[str, str]) -> Note:
    if isinstance(kept, str):
        return Note(NoteKind.UNSORTED, kept)
    return Note(NoteKind(kept["kind"]), kept["text"])
