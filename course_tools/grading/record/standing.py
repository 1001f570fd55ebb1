"""Where each student stands: the one place that decides a status and whether a score is final."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from course_tools.grading.engine import Assignment, Graded, Role, Verdict
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.entries import digest, work_files
from course_tools.grading.record.gradebook import Gradebook, Mark, Marks
from course_tools.grading.record.lateness import Lateness, lateness, read_timestamp
from course_tools.grading.record.remarks import Kind, Remark, Urgency
from course_tools.grading.record.student import Reported, Student
from course_tools.grading.tables import points

GRADED, NEEDS_MANUAL = "graded", "needs-manual"
NEEDS_ATTENTION, MISSING = "needs-attention", "missing"


@dataclass(frozen=True)
class Test:
    """A test's verdict, and its points after any change by hand."""

    verdict: Verdict
    mark: Mark

    @property
    def passed(self) -> bool:
        if self.mark.manual is None:
            return self.verdict.passed
        return self.mark.manual >= self.verdict.max_points

    @property
    def overridden(self) -> bool:
        return not self.mark.pending and self.mark.score != self.verdict.points


@dataclass
class Standing:
    """A student's result. A score is None unless it is known: never 0 in its stead."""

    student: Student
    name: str
    assignment: str
    status: str = MISSING
    auto_score: float | None = None  # the tests' points, after any change by hand
    auto_only_score: float | None = None  # those, less the penalty
    score: float | None = None
    penalty: float = 0
    late: Lateness = Lateness()
    tests: tuple[Test, ...] = ()
    remarks: list[Remark] = field(default_factory=list)
    outdated: bool = False  # graded before the software last changed

    def remark(self, kind: Kind, detail: str = "") -> None:
        text = kind.wording.format(name=self.assignment, student=self.student.id, detail=detail)
        self.remarks.append(Remark(kind, text))
        self.remarks.sort(key=lambda remark: remark.kind.urgency)

    def has(self, kind: Kind) -> bool:
        return any(remark.kind is kind for remark in self.remarks)

    @property
    def urgency(self) -> Urgency:
        return self.remarks[0].kind.urgency if self.remarks else Urgency.FACT

    @property
    def notes(self) -> str:
        return " ".join(remark.text for remark in self.remarks)

    @property
    def previous_score(self) -> float | None:
        """The last final score that earlier results gave, and that differs from this one."""
        others = [score for score in self.student.reported.final if score != self.score]
        return others[-1] if others else None

    @property
    def is_scored(self) -> bool:
        return self.auto_score is not None

    def as_reported(self, auto_only: bool) -> Student:
        """The student, with these scores noted as given out."""

        def noted(given: tuple[float, ...], score: float | None) -> tuple[float, ...]:
            return given if score is None or given[-1:] == (score,) else (*given, score)

        final, automatic = self.student.reported.final, self.student.reported.automatic
        if auto_only:
            automatic = noted(automatic, self.auto_only_score)
        elif self.score is not None:
            automatic = ()  # the final score takes their place
        return replace(self.student, reported=Reported(noted(final, self.score), automatic))


@dataclass(frozen=True)
class Work:
    """The bulky part of a result, which only the student's feedback needs."""

    graded: Graded
    marks: Marks


class _NoScore(Exception):
    """Its arguments are a remark's."""


def needing_a_look(standings: Iterable[Standing]) -> list[Standing]:
    """Those with a remark that is more than a fact, the most urgent first."""
    return sorted((s for s in standings if s.urgency < Urgency.FACT), key=lambda s: s.urgency)


def tests_digest(assignment: Assignment) -> str:
    """Changes when the instructor edits a test, and not with the software."""
    tests = [(c.grade_id, c.points, c.source) for c in assignment.cells if c.role is Role.TEST]
    return hashlib.sha256(repr(tests).encode()).hexdigest()


class Standings:
    """Reads the record and the gradebook, and changes neither."""

    def __init__(self, assignment: Assignment, record: ClassRecord, gradebook: Gradebook) -> None:
        self._assignment, self._record, self._gradebook = assignment, record, gradebook
        self._due, self._tests = gradebook.due_date(), tests_digest(assignment)
        listed = (record.students.get(key, Student(key)) for key in record.shared.roster)
        self._roster_ids = {student.own_id for student in listed if student.identity.ids}
        self._maximums = {cell.grade_id: cell.points for cell in assignment.cells}
        self._in_gradebook, self._names = gradebook.student_ids(), gradebook.student_names()

    def __iter__(self) -> Iterator[tuple[Standing, Work | None]]:
        """Everyone on the roster or with a submission, in order of id."""
        record = self._record
        everyone = self._in_gradebook.union(record.shared.roster, record.workspace.submitters())
        return map(self.of, sorted(everyone))

    def of(self, student_id: str) -> tuple[Standing, Work | None]:
        student = self._record.students.get(student_id, Student(student_id))
        name = student.name or self._names.get(student_id, "")
        standing = Standing(student, name, self._assignment.name)
        has_files = self._record.workspace.submitted(student_id).is_dir()
        if not has_files and student_id not in self._in_gradebook:
            return standing, None

        standing.late = lateness(student)
        accounts = student.identity.accounts
        if (roster := self._record.shared.roster) and student_id not in roster:
            # An LMS's own number vouches for someone whom no roster has had.
            vouched = accounts and not student.listing
            standing.remark(Kind.UNLISTED if vouched else Kind.DROPPED)
        is_anothers = student_id in self._roster_ids and student_id not in accounts.values()
        if is_anothers and student.own_id != student_id:
            standing.remark(Kind.OTHERS_ID, student.own_id)
        work = None
        try:
            work = self._work(standing, has_files)
        except _NoScore as reason:
            standing.remark(*reason.args)
        else:
            self._remark_on(standing, work)
            self._score(standing, work.marks)
        if standing.urgency is Urgency.NO_SCORE:
            standing.status, standing.score, standing.auto_only_score = NEEDS_ATTENTION, None, None
        else:
            standing.status = NEEDS_MANUAL if standing.score is None else GRADED
        return standing, work

    def _work(self, standing: Standing, has_files: bool) -> Work:
        """The student's graded work. Raises _NoScore if there is none to be trusted."""
        student, workspace = standing.student, self._record.workspace
        folder, grading = workspace.submitted(student.id), student.grading
        if student.storing:
            raise _NoScore(Kind.HALF_STORED)
        # Release 0.1 kept no digest of work that only nbgrader's own commands had handled.
        known = grading and (grading.files or student.deliveries)
        if not grading or (known and has_files and grading.files != digest(work_files(folder))):
            raise _NoScore(Kind.NOT_GRADED)
        if grading.problem:
            raise _NoScore(Kind.UNREADABLE, grading.problem)
        marks = self._gradebook.marks(student.id) if student.id in self._in_gradebook else None
        if not marks:
            raise _NoScore(Kind.NOT_GRADED)
        try:
            text = workspace.autograded(student.id).read_text(encoding="utf-8")
            graded = Graded.from_notebook(text)
        except (FileNotFoundError, ValueError):
            raise _NoScore(Kind.NO_NOTEBOOK) from None

        graded_out_of = {
            each.grade_id: each.max_points for each in graded.verdicts + graded.written
        }
        if grading.tests not in ("", self._tests) or graded_out_of.items() - self._maximums.items():
            raise _NoScore(Kind.OLD_TESTS)
        standing.outdated = grading.fingerprint not in ("", self._assignment.fingerprint)
        try:
            stamp = read_timestamp(folder)
        except ValueError:
            raise _NoScore(Kind.BAD_TIMESTAMP) from None
        standing.late = lateness(student, stamp, self._due, marks.extension, marks.timestamp)
        standing.tests = tuple(Test(each, marks.cells[each.grade_id]) for each in graded.verdicts)
        return Work(graded, marks)

    def _remark_on(self, standing: Standing, work: Work) -> None:
        student, marks, tests = standing.student, work.marks.cells, standing.tests
        accepted = student.deliveries and student.deliveries[-1].chosen
        if student.listing and student.listing.draft and not accepted:
            standing.remark(Kind.DRAFT)
        if student.has_handed_in_since:
            standing.remark(Kind.RESUBMITTED)
        if student.grading and student.grading.untouched:
            standing.remark(Kind.UNTOUCHED)
        elif tests and not any(test.mark.score or test.mark.pending for test in tests):
            standing.remark(Kind.NO_PASS)
        doubts = (test.verdict.doubt for test in tests if test.mark.pending)
        for doubt in dict.fromkeys(filter(None, doubts)):
            standing.remark(Kind.DOUBT, doubt)
        if any(mark.pending and mark.manual is not None for mark in marks.values()):
            standing.remark(Kind.REOPENED)
        for grade_id in filter(lambda key: self._out_of_range(key, marks[key]), marks):
            standing.remark(Kind.OUT_OF_RANGE, grade_id)
        for test in filter(lambda test: test.overridden, tests):
            before, after = points(test.verdict.points), points(test.mark.score)
            standing.remark(Kind.OVERRIDDEN, f"{test.verdict.grade_id}, from {before} to {after}")
        for name, reason in student.left_out.items():
            standing.remark(Kind.LEFT_OUT, f"{name}: {reason}")
        match student.deliveries:
            case (*_, previous, last) if not previous.source and last.source and not last.chosen:
                standing.remark(Kind.MENDED_REPLACED)

    def _score(self, standing: Standing, marks: Marks) -> None:
        late, student_id = standing.late, standing.student.id

        def total(grade_ids: Iterable[str]) -> tuple[float | None, float]:
            """These cells' score after the penalty, if it is final, and the penalty."""
            cells = {key: marks.cells[key] for key in grade_ids}
            earned = math.fsum(mark.score for mark in cells.values())
            penalty = self._gradebook.penalty(student_id, earned, late.least)
            if any(mark.pending or self._out_of_range(key, mark) for key, mark in cells.items()):
                return None, penalty
            return round(max(0, earned - penalty), 4), penalty

        standing.auto_score = math.fsum(test.mark.score for test in standing.tests)
        standing.auto_only_score, _ = total(test.verdict.grade_id for test in standing.tests)
        standing.score, standing.penalty = total(marks.cells)
        earned = math.fsum(mark.score for mark in marks.cells.values())
        if standing.penalty != self._gradebook.penalty(student_id, earned, late.most):
            standing.remark(Kind.TIME_UNKNOWN)

    def _out_of_range(self, grade_id: str, mark: Mark) -> bool:
        return not 0 <= (mark.manual or 0) <= self._maximums.get(grade_id, 0)
