"""One student's part in one assignment, as it is stored. docs/records.md gives the format.

What is stored must open in every later release: add fields, with defaults, but never rename one.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from course_tools.grading.record.identity import Identity

MADE_UP = "madeupstudent"  # how every name from `course sample` begins


@dataclass(frozen=True)
class Listing:
    """What the rosters have said of a student's work."""

    time: datetime | None = None  # when it was handed in
    from_lms: bool = False  # whether an LMS has given the rest
    late: bool = False
    draft: bool = False
    due: datetime | None = None  # the student's own deadline
    revised: datetime | None = None  # by the LMS's clock, to tell an old worksheet from a new
    grade_modified: str = ""  # as Moodle's worksheet has it, which Moodle wants back


@dataclass(frozen=True)
class Delivery:
    """One set of files that was taken in."""

    files: str  # their digest
    source: str = ""  # the kind of download, or "" for a file that the instructor gave
    order: int | None = None  # higher for later work from the same source, where that is known
    chosen: bool = False  # the instructor said that it counts, so no earlier one replaces it
    may_be_mended: bool = False  # release 0.1 did not say
    late: bool | None = None  # None where the download does not say
    time: datetime | None = None  # when it was handed in
    revised: datetime | None = None  # that of the worksheet which was about these files
    taken_in: datetime | None = None
    lms_file: str = ""  # the name by which the LMS routes feedback
    left_out: dict[str, str] = field(default_factory=dict)  # file: why it was not kept


@dataclass(frozen=True)
class Grading:
    """The last attempt to grade a student's files."""

    files: str = ""
    fingerprint: str = ""  # of the tests and the software
    tests: str = ""  # of the tests alone
    problem: str = ""  # why the files could not be graded
    untouched: bool = False


@dataclass(frozen=True)
class Scored:
    """The work that the gradebook's marks and comments were given for."""

    files: str = ""
    answers: dict[str, str] = field(default_factory=dict)  # a digest for each grade id


@dataclass(frozen=True)
class Reported:
    """The scores that the results have given, oldest first, so that a change can be announced."""

    final: tuple[float, ...] = ()
    automatic: tuple[float, ...] = ()  # from `--auto-only` on


@dataclass(frozen=True)
class Student:
    id: str  # in the gradebook, and in every folder's name
    identity: Identity = Identity()
    listing: Listing | None = None  # None if no roster has had them
    deliveries: tuple[Delivery, ...] = ()  # the one that counts is last
    grading: Grading | None = None
    scored: Scored | None = None
    reported: Reported = Reported()
    storing: bool = False  # the last delivery's files are not all in place yet

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def own_id(self) -> str:
        """The id by which the institution knows the student today."""
        return next(iter(self.identity.ids.values()), self.id)

    @property
    def lms_file(self) -> str:
        return next((each.lms_file for each in reversed(self.deliveries) if each.lms_file), "")

    @property
    def made_up(self) -> bool:
        return self.name.startswith(MADE_UP)

    @property
    def handed_in(self) -> Delivery:
        """The delivery whose time and late mark stand: a mended file has none of its own."""
        downloaded = [delivery for delivery in self.deliveries if delivery.source]
        return (downloaded or self.deliveries or [Delivery("")])[-1]

    @property
    def earlier_times(self) -> list[datetime]:
        """When the work was handed in that `handed_in` has replaced."""
        others = (each for each in self.deliveries if each is not self.handed_in)
        return [each.time for each in others if each.time]

    @property
    def has_handed_in_since(self) -> bool:
        """Whether a worksheet shows later work than any that has been taken in."""
        latest = self.listing and self.listing.revised
        seen = [each.revised for each in self.deliveries if each.revised]
        return bool(latest and self.handed_in.revised and latest > max(seen))

    @property
    def left_out(self) -> dict[str, str]:
        return self.deliveries[-1].left_out if self.deliveries else {}

    def with_delivery(self, delivery: Delivery, **facts: Any) -> "Student":
        changed = (replace(each, **facts) if each is delivery else each for each in self.deliveries)
        return replace(self, deliveries=tuple(changed))
