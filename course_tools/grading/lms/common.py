"""What every learning management system (LMS) is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Protocol

from course_tools.grading.record.entries import Entry
from course_tools.grading.record.identity import Identity
from course_tools.grading.record.student import Listing, Student
from course_tools.grading.tables import Row, Table


@dataclass(frozen=True)
class Claim:
    """What a path says of its file. `owner` is the LMS's id, or else a file or folder name."""

    entry: Entry
    owner: str
    file_name: str
    name: str = ""  # the owner's
    late: bool | None = None
    order: int | None = None  # higher for later work
    lms_file: str = ""
    loose: bool = False  # it is in no student's folder, so only its own name tells


@dataclass(frozen=True)
class Scores:
    """The scores that are ready to upload."""

    assignment: str
    automatic_only: bool
    maximum: float
    students: Sequence[tuple[Student, float]]
    maximums: Mapping[str, float]  # of the LMS's own columns, by title
    column: str  # the one that the instructor has named

    @property
    def title(self) -> str:
        return self.assignment + (" (automatic points)" if self.automatic_only else "")

    def scaled(self, score: float, out_of: float) -> float:
        return score * out_of / (self.maximum or 1)


@dataclass(frozen=True)
class Upload:
    rows: Sequence[Sequence[object]]  # none if it could not be made
    student_ids: Sequence[str]
    advice: str = ""


class Feedback(Protocol):
    @property
    def assignment(self) -> str: ...
    @property
    def page(self) -> str: ...
    def notebook(self) -> str: ...


class Lms(ABC):
    name: str
    has_loose_names = False  # whether a student could give a file such a name by chance
    numbers_uploads = False  # whether a file that is sent again gets a new order
    same_order_within = 0

    @abstractmethod
    def claims(self, entries: Sequence[Entry], is_student: Callable[[str], bool]) -> list[Claim]:
        """The files that bear this system's names, unless the download's layout rules it out."""

    @abstractmethod
    def student_id(self, account: str) -> str:
        """The id of someone whom only this system's number names."""

    @abstractmethod
    def account(self, row: Row) -> str:
        """This system's number for the student in a roster's row, or ""."""

    @abstractmethod
    def maximums(self, table: Table) -> dict[str, float]:
        """What this system marks out of, by column, if the roster is its own."""

    @abstractmethod
    def upload(self, scores: Scores) -> Upload:
        """The spreadsheet that this system imports."""

    @abstractmethod
    def handed_back(self, student: Student, feedback: Feedback) -> tuple[str, str] | None:
        """The name by which a file is routed to this student, and its text."""

    def id_headings(self, row: Row) -> tuple[str, ...]:
        """The headings under which a row gives the account, and no id of the institution's."""
        return ()

    def is_filler(self, row: Row) -> bool:
        """Whether a row of this system's roster is no student's."""
        return False

    def listing(self, row: Row, plain: Listing, zone: tzinfo | None) -> Listing:
        """Add what this system's roster says of the work."""
        return plain

    def check_numbers(self, listed: Sequence[Identity], submitters: Sequence[Identity]) -> None:  # noqa: B027
        """Raise a CourseError if a roster and a download cannot belong together."""
