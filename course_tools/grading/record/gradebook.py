"""nbgrader's gradebook, written one transaction a student rather than one a cell."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import api, preprocessors, utils
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url, select
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config, LoggingConfigurable

from course_tools.assignments.config import nbgrader_config, working_in
from course_tools.assignments.release import prepared
from course_tools.errors import CourseError
from course_tools.grading.engine import Graded
from course_tools.grading.record.student import Student
from course_tools.grading.record.workspace import Workspace
from course_tools.programs import add_scripts_to_path

OLD_COMMENT = "(On an earlier version of this answer:) "
# nbgrader's steps log each late student; the report says it better.
_SILENT = logging.Logger("nbgrader", level=logging.ERROR)


@dataclass(frozen=True)
class Mark:
    """One cell's points, as formgrader has left them."""

    score: float  # with any extra credit
    automatic: float | None
    manual: float | None
    pending: bool


@dataclass(frozen=True)
class Marks:
    """All that the gradebook holds on one submission. Cells are keyed by grade id."""

    cells: dict[str, Mark]
    comments: dict[str, str]
    timestamp: datetime | None
    extension: timedelta | None


@dataclass(frozen=True)
class _Layout:
    """The database's ids for an assignment and its cells."""

    assignment_id: str
    notebook_id: str
    names: dict[str, str]
    scored: list[str]
    commented: list[str]


@contextmanager
def open_gradebook(workspace: Workspace) -> Iterator["Gradebook"]:
    folder = workspace.course.assignments
    config = nbgrader_config(folder)
    directory = CourseDirectory(config=config, root=str(folder))
    course_id = directory.course_id or "default_course"
    try:
        _create_if_absent(directory.db_url, course_id)
        with api.Gradebook(directory.db_url, course_id) as book:
            yield Gradebook(workspace, book, directory.db_url, config)
    except DatabaseError as error:
        raise CourseError(
            f"The gradebook in {folder} cannot be used: {error.orig}. Check that the folder can be "
            "written to and has room, and that no other nbgrader command is running. Then run "
            "this one again: what was graded is kept."
        ) from error


def _create_if_absent(url: str, course_id: str) -> None:
    add_scripts_to_path()
    address = make_url(url)
    if address.drivername == "sqlite" and not (path := Path(address.database or "")).exists():
        draft = path.with_name(f"{path.name}-draft")  # killed half way, it would lack its stamp
        draft.unlink(missing_ok=True)
        api.Gradebook(f"sqlite:///{draft}", course_id).close()
        draft.replace(path)


class Gradebook:
    """One assignment's part of the gradebook."""

    def __init__(self, workspace: Workspace, book: api.Gradebook, url: str, config: Config) -> None:
        self._workspace, self._book, self._db = workspace, book, book.db
        self._name, self._url = workspace.name, url
        self._settings = LoggingConfigurable(config=config, log=_SILENT)

    def register(self, made_up: Collection[str]) -> None:
        """Enter the assignment's cells and points, as `nbgrader generate_assignment` does."""
        self._book.update_or_create_assignment(self._name)
        notebook = prepared(self._workspace.course.source_notebook(self._name)).original
        try:
            for step in ("LockCells", "ClearSolutions", "ComputeChecksums", "SaveCells"):
                notebook = self._run(step, notebook)
        except RuntimeError as error:
            if "Cannot add or remove cells" not in str(error):
                raise CourseError(f"{self._workspace.notebook_name}: {error}") from error
            if not self.student_ids() <= set(made_up):
                raise CourseError(
                    f"Cells were added to {self._name}, removed or renamed after it was graded, "
                    "and nbgrader ties marks to cells. Restore the cells and their ids, and "
                    "correct the tests inside them; a cell can be set to 0 points."
                ) from error
            self.remove(made_up)
            self.register(made_up=())
        self._db.expire_all()

    def student_ids(self) -> set[str]:
        """Who has a submission in the gradebook."""
        query = select(api.SubmittedAssignment.student_id).join(api.Assignment)
        return set(self._db.scalars(query.where(api.Assignment.name == self._name)))

    def student_names(self) -> dict[str, str]:
        names = select(api.Student.id, api.Student.first_name, api.Student.last_name)
        rows = self._db.execute(names)
        return {key: f"{first or ''} {last or ''}".strip() for key, first, last in rows}

    def due_date(self) -> datetime | None:
        query = select(api.Assignment.duedate).where(api.Assignment.name == self._name)
        return _in_utc(self._db.scalar(query))

    def marks(self, student_id: str) -> Marks | None:
        if not (submission := self._submission(student_id)):
            return None
        cells = {
            name: Mark(grade.score, grade.auto_score, grade.manual_score, grade.needs_manual_grade)
            for name, grade in self._rows(api.Grade, submission)
        }
        comments = {
            name: comment.manual_comment
            for name, comment in self._rows(api.Comment, submission)
            if comment.manual_comment
        }
        handed_in = submission.assignment
        return Marks(cells, comments, _in_utc(handed_in.timestamp), handed_in.extension)

    def penalty(self, student_id: str, score: float, seconds_late: float) -> float:
        """What the course's late policy takes from this score."""
        if not seconds_late:
            return 0
        penalty = self._late_policy.late_submission_penalty(student_id, score, seconds_late)
        return max(0, min(penalty or 0, score))

    def record(self, student: Student, graded: Graded, changed: Collection[str]) -> None:
        """Save automatic points. A test whose failure is in doubt gets none, and awaits a mark.

        Marks and comments stay. A mark is reopened if its cell has `changed`, or if it overrides a
        score that now differs; a comment on a changed cell is labelled as old.
        """
        self._enter(student)
        submission = self._submission(student.id) or self._new_submission(student.id)
        automatic = {v.grade_id: None if v.doubt else v.points for v in graded.verdicts}
        automatic |= {answer.grade_id: None if answer.answered else 0 for answer in graded.written}
        for name, grade in self._rows(api.Grade, submission):
            before, grade.auto_score = grade.auto_score, automatic.get(name)
            if grade.manual_score is None and not grade.extra_credit:
                grade.needs_manual_grade = grade.auto_score is None
            elif name in changed or grade.auto_score != before:
                grade.needs_manual_grade = True

        unanswered = {
            cell.metadata.nbgrader.grade_id
            for cell in nbformat.v4.reads(graded.notebook).cells
            if utils.is_solution(cell)
            and cell.metadata.nbgrader.get("checksum") == utils.compute_checksum(cell)
        }
        unanswered -= {answer.grade_id for answer in graded.written if answer.answered}
        for name, comment in self._rows(api.Comment, submission):
            comment.auto_comment = "No response." if name in unanswered else None
            if name in changed and comment.manual_comment:
                text = comment.manual_comment.removeprefix(OLD_COMMENT)
                comment.manual_comment = OLD_COMMENT + text
        self._db.commit()

    def settle(self, settled: Iterable[tuple[Student, datetime | None, float]]) -> None:
        """Enter each student's name, time and penalty, so that nbgrader's own pages agree."""
        for student, time, penalty in settled:
            self._enter(student)
            submission = self._submission(student.id)
            assert submission is not None
            submission.assignment.timestamp = time and time.astimezone(UTC).replace(tzinfo=None)
            submission.late_submission_penalty = penalty or None
        self._db.commit()

    def remove(self, student_ids: Iterable[str]) -> None:
        for student_id in self.student_ids().intersection(student_ids):
            self._book.remove_submission(self._name, student_id)
            if not self._book.find_student(student_id).submissions:
                self._book.remove_student(student_id)

    def _enter(self, student: Student) -> None:
        row = self._db.get(api.Student, student.id)
        if row is None:
            row = api.Student(id=student.id)
            self._db.add(row)
        if student.name and (student.listing or not row.last_name):
            # formgrader writes names into its pages as they are.
            name = re.sub("[<>]", "", student.name)
            last, comma, first = name.partition(", ")
            if not comma:
                first, _, last = name.rpartition(" ")
            row.first_name, row.last_name = first, last
        row.email = student.identity.email or row.email

    @cached_property
    def _late_policy(self) -> Any:
        with working_in(self._workspace.course.assignments):  # a plugin may be a module there
            step = preprocessors.AssignLatePenalties(parent=self._settings)
            return step.plugin_class(parent=step)

    @cached_property
    def _layout(self) -> _Layout:
        notebook = self._book.find_notebook(self._name, self._name)
        scored = notebook.grade_cells + notebook.task_cells
        commented = notebook.solution_cells + notebook.task_cells
        return _Layout(
            notebook.assignment_id,
            notebook.id,
            names={cell.id: cell.name for cell in scored + commented},
            scored=[cell.id for cell in scored],
            commented=[cell.id for cell in commented],
        )

    def _submission(self, student_id: str) -> api.SubmittedNotebook | None:
        query = select(api.SubmittedNotebook).filter_by(notebook_id=self._layout.notebook_id)
        query = query.join(api.SubmittedAssignment).where(
            api.SubmittedAssignment.assignment_id == self._layout.assignment_id,
            api.SubmittedAssignment.student_id == student_id,
        )
        return self._db.scalar(query)

    def _new_submission(self, student_id: str) -> api.SubmittedNotebook:
        """What nbgrader's `add_submission` makes, but left uncommitted until it is scored."""
        layout = self._layout
        submission = api.SubmittedNotebook(
            notebook_id=layout.notebook_id,
            assignment=api.SubmittedAssignment(
                assignment_id=layout.assignment_id, student_id=student_id
            ),
            grades=[api.Grade(cell_id=cell_id) for cell_id in layout.scored],
            comments=[api.Comment(cell_id=cell_id) for cell_id in layout.commented],
        )
        self._db.add(submission)
        self._db.flush()
        return submission

    def _rows(self, table: Any, submission: api.SubmittedNotebook) -> list[tuple[str, Any]]:
        """A submission's grades or comments, each with its cell's name."""
        names = self._layout.names
        # nbgrader's index starts with the cell: without one, each student costs a full scan.
        query = select(table).where(table.cell_id.in_(names), table.notebook_id == submission.id)
        return [(names[row.cell_id], row) for row in self._db.scalars(query)]

    def _run(self, step: str, notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
        names = {"assignment": self._name, "notebook": self._name, "db_url": self._url}
        preprocessor = getattr(preprocessors, step)(parent=self._settings)
        return preprocessor.preprocess(notebook, {"nbgrader": names})[0]


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=UTC)
