"""Fills a student's folder in `submitted/` without losing what was there."""

import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from course_tools.errors import CourseError
from course_tools.grading.engine import Assignment, NeedsAttention, OtherAssignment
from course_tools.grading.intake.choice import Choice, choose, other_files
from course_tools.grading.intake.matching import Parcel
from course_tools.grading.intake.succession import Outcome, add_delivery
from course_tools.grading.lms.folders import FOLDERS
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.entries import TIMESTAMP, Entry, digest, work_files
from course_tools.grading.record.identity import safe_name
from course_tools.grading.record.lateness import parse_timestamp, read_timestamp
from course_tools.grading.record.student import Delivery, Student
from course_tools.grading.record.workspace import Workspace


def store(
    parcel: Parcel, assignment: Assignment, record: ClassRecord, old_worksheet: bool
) -> Outcome:
    """Copy a parcel to `submitted/`, unless later work is there."""
    folder, entries = record.workspace.submitted(parcel.student.id), parcel.entries(assignment.name)
    if not parcel.source:
        entries = _with_the_rest(entries, work_files(folder), assignment)
    choice = None
    with suppress(NeedsAttention):  # grading will meet the same fault, and record it
        choice = choose(assignment, (entry for entry in entries if entry.path != TIMESTAMP))
    delivery = _delivery(parcel, entries, choice)
    before = _as_found(parcel.student, folder)
    outcome, student = add_delivery(before, delivery, old_worksheet)
    if outcome is Outcome.SUPERSEDED and choice and _is_other_work(assignment, folder):
        # It came from another assignment's download, whose numbers say nothing about this one's.
        before = replace(before, deliveries=before.deliveries[:-1], storing=True)
        outcome, student = add_delivery(before, delivery, old_worksheet)

    is_in_place = outcome is Outcome.UNCHANGED and not (student.storing or parcel.chosen)
    if outcome is not Outcome.SUPERSEDED and not (
        is_in_place and _has_names(student, entries, choice, folder)
    ):
        record.save(replace(student, storing=True))  # a kill must not leave them to pass for others
        keep_time = not parcel.source or outcome is Outcome.UNCHANGED
        left_out = _fill(record.workspace, student.id, entries, choice, keep_time)
        student = student.with_delivery(student.deliveries[-1], left_out=left_out)
        student = replace(student, storing=False, grading=None)
    record.save(student)
    return outcome


def _has_names(student: Student, entries: list[Entry], choice: Choice | None, folder: Path) -> bool:
    """A digest does not change when a helper is renamed, but what the notebook can import does."""
    others = (
        each for each in entries if not (each.may_be_notebook or (choice and each is choice.entry))
    )
    return all(e.path in student.left_out or _place(e, folder).exists() for e in others)


def _place(entry: Entry, folder: Path) -> Path:
    return folder.joinpath(*map(safe_name, entry.parts))


def _with_the_rest(given: list[Entry], there: list[Entry], assignment: Assignment) -> list[Entry]:
    """A mended notebook replaces only notebooks, and any other file only its namesake."""
    if any(entry.may_be_notebook for entry in given):
        there = other_files(assignment, there)
    names = {entry.path for entry in given}
    return given + [entry for entry in there if entry.path not in names]


def _delivery(parcel: Parcel, entries: list[Entry], choice: Choice | None) -> Delivery:
    claims, time = parcel.claims, None
    for stamp in (entry for entry in entries if entry.path == TIMESTAMP):
        with suppress(CourseError, ValueError):  # the results will say what is wrong with it
            time = parse_timestamp(stamp.read())
    orders = [claim.order for claim in claims if claim.order is not None]
    marks = [claim.late for claim in claims if claim.late is not None]
    graded = next((i for i, entry in enumerate(entries) if choice and entry is choice.entry), 0)
    return Delivery(
        digest(entries),
        parcel.source,
        max(orders, default=int(time.timestamp()) if time else None),
        parcel.chosen,
        late=any(marks) if marks else None,
        time=time,
        taken_in=datetime.now(UTC),
        lms_file=claims[graded].lms_file if parcel.source else "",
    )


def _as_found(student: Student, folder: Path) -> Student:
    """The student's history, with what only their folder can tell."""
    if not folder.is_dir():
        return replace(student, deliveries=())
    time = None
    with suppress(ValueError):
        time = read_timestamp(folder)
    if not student.deliveries:  # nbgrader's own `collect` put it there
        order = int(time.timestamp()) if time else None
        student = replace(
            student, deliveries=(Delivery(digest(work_files(folder)), FOLDERS, order),)
        )
    return student.with_delivery(student.handed_in, time=student.handed_in.time or time)


def _is_other_work(assignment: Assignment, folder: Path) -> bool:
    try:
        choose(assignment, work_files(folder))
    except NeedsAttention as error:
        return isinstance(error, OtherAssignment)
    return False


def _fill(
    workspace: Workspace,
    student_id: str,
    entries: list[Entry],
    choice: Choice | None,
    keep_time: bool,
) -> dict[str, str]:
    """Put the files in place, the chosen one under nbgrader's name. Return what was left out."""
    folder = workspace.submitted(student_id)
    draft = folder.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    if choice:
        (draft / workspace.notebook_name).write_bytes(choice.data)
    left_out = {}
    for entry in entries:
        if choice and entry is choice.entry and entry.suffix != ".zip":
            continue
        try:
            path = _place(entry, draft)
            path.parent.mkdir(parents=True, exist_ok=True)
            _unused(path).write_bytes(entry.read())
        except (CourseError, FileExistsError, NotADirectoryError) as error:
            left_out[entry.path] = str(error)
    if keep_time and (folder / TIMESTAMP).is_file() and not (draft / TIMESTAMP).exists():
        shutil.copyfile(folder / TIMESTAMP, draft / TIMESTAMP)

    if folder.exists():
        (workspace.receipts / "replaced").mkdir(parents=True, exist_ok=True)
        shutil.move(folder, _unused(workspace.receipts / "replaced" / student_id))
    draft.rename(folder)
    return left_out


def _unused(path: Path) -> Path:
    copies = (path.with_stem(f"{path.stem} ({n})") if n > 1 else path for n in count(1))
    return next(copy for copy in copies if not copy.exists())
