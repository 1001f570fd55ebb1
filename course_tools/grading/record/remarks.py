"""All that the instructor can be told about a student, each thing under a kind of its own."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto


class Urgency(IntEnum):
    NO_SCORE = auto()  # the work is not graded, or its score is held
    TO_MARK = auto()  # it waits for a mark in formgrader
    LOOK = auto()  # the score is final, but deserves a look
    FACT = auto()


class Kind(Enum):
    """Each kind's urgency and wording. `name` is the assignment, and `student` the student's id."""

    UNREADABLE = Urgency.NO_SCORE, "{detail}"
    NOT_GRADED = Urgency.NO_SCORE, "The latest files are not graded yet. Run `course grade {name}`."
    HALF_STORED = (
        Urgency.NO_SCORE,
        "A run stopped while it stored the latest files. Grade that download again.",
    )
    NO_NOTEBOOK = (
        Urgency.NO_SCORE,
        "The autograded notebook is absent, or not from this grader. Run `course grade {name}`.",
    )
    OLD_TESTS = (
        Urgency.NO_SCORE,
        "Graded before the tests or their points changed. Regrade first: `course grade {name}`.",
    )
    BAD_TIMESTAMP = (
        Urgency.NO_SCORE,
        "timestamp.txt holds no time. Write it as 2026-10-02 15:04:00 UTC.",
    )
    DRAFT = (
        Urgency.NO_SCORE,
        "It is a draft that was never submitted. Give a newer worksheet or, to count it as it is, "
        "run `course grade {name} DOWNLOAD --student {student}`.",
    )
    RESUBMITTED = (
        Urgency.NO_SCORE,
        "The worksheet shows later work than this. Download the submissions again, and grade them.",
    )
    TIME_UNKNOWN = (
        Urgency.NO_SCORE,
        "The penalty depends on when the latest files were handed in, which is not known. Write "
        "it in submitted/{student}/{name}/timestamp.txt, or give a roster with a new time.",
    )
    DOUBT = Urgency.TO_MARK, "{detail} Give that test its points in formgrader, even if they are 0."
    REOPENED = (
        Urgency.TO_MARK,
        "Changed since it was marked: in formgrader, mark it again or press Resolve.",
    )
    OUT_OF_RANGE = (
        Urgency.TO_MARK,
        "The mark for {detail} is below 0 or above its maximum: correct it in formgrader, which "
        "has a box for extra credit.",
    )
    DROPPED = Urgency.LOOK, "Not on the roster, so left out of the uploads."
    UNLISTED = Urgency.LOOK, "Not on the roster."
    OTHERS_ID = (
        Urgency.LOOK,
        "On the roster this student is {detail}, and {student} is someone else: go by roster_id.",
    )
    UNTOUCHED = Urgency.LOOK, "Handed in the notebook untouched: perhaps the wrong copy."
    NO_PASS = Urgency.LOOK, "Passed no test: look at the notebook before you return it."
    LEFT_OUT = Urgency.LOOK, "Left out {detail}"
    MENDED_REPLACED = (
        Urgency.LOOK,
        "A download has replaced the file that you gave for this student, which is kept in "
        "receipts/{name}/replaced. If it is the later one, give it again.",
    )
    OVERRIDDEN = Urgency.FACT, "Changed by hand: {detail}."

    def __init__(self, urgency: Urgency, wording: str) -> None:
        self.urgency, self.wording = urgency, wording


@dataclass(frozen=True)
class Remark:
    kind: Kind
    text: str
