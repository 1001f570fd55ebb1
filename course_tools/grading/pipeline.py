"""Grading and exporting from start to finish."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from zoneinfo import ZoneInfo

from tqdm import tqdm

from course_tools.errors import CourseError
from course_tools.grading.batch import Batch
from course_tools.grading.engine import Assignment, require_isolation
from course_tools.grading.executors import dask_pool, local_pool, usable_cores
from course_tools.grading.intake.collect import Collected, collect
from course_tools.grading.intake.roster import Roster, read_roster
from course_tools.grading.intake.succession import Outcome
from course_tools.grading.lms.canvas import find_column
from course_tools.grading.outputs.results import drafted_results, publish
from course_tools.grading.outputs.summary import some_of, summary
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.gradebook import Gradebook, open_gradebook
from course_tools.grading.record.remarks import Kind
from course_tools.grading.record.standing import Standings
from course_tools.grading.record.workspace import Workspace
from course_tools.grading.rehearsal.cleanup import end_rehearsal, made_up_ids

_NEWS = {
    Outcome.SUPERSEDED: "Kept the later files of {}. To go back to these, add --student ID.",
    Outcome.RESTORED: "Went back to earlier files for {}, which this download holds. "
    "If it is an old download, grade the newest one again.",
}


@dataclass(frozen=True)
class Request:
    """The options of `course grade`."""

    source: Path | None = None
    roster: Path | None = None
    student: str | None = None
    zone: ZoneInfo | None = None
    jobs: int | None = None
    scheduler: str | None = None
    isolated: bool = True


def grade_class(workspace: Workspace, request: Request) -> None:
    assignment = _load(workspace)
    if request.isolated and not request.scheduler:
        require_isolation()
    workers = (
        dask_pool(request.scheduler)
        if request.scheduler
        else local_pool(request.jobs or usable_cores())
    )
    with workspace.locked(), workers as pool, open_gradebook(workspace) as gradebook:
        record = ClassRecord(workspace)
        roster = _read_roster(request, record)
        collected = collect(request.source, request.student, roster, assignment, record)
        _tell_of_intake(collected, roster)
        if removed := end_rehearsal(record, gradebook):
            print(f"Removed the {removed} made-up students of the rehearsal.")
        gradebook.register(made_up_ids(record))

        batch = Batch(assignment, record, gradebook)
        # Whoever is not in this download must still be judged by the same tests.
        student_ids = [collected.only] if collected.only else workspace.submitters()
        outstanding = batch.outstanding(student_ids)
        if unchanged := len(student_ids) - len(outstanding):
            print(f"Skipped {unchanged} unchanged since they were graded.")
        progress = tqdm(
            batch.run(outstanding, pool, request.isolated),
            desc=f"Grading {workspace.name}",
            total=len(outstanding),
            unit=" students",
            disable=not outstanding,
            mininterval=0.1 if sys.stderr.isatty() else 10,
        )
        for _ in progress:
            pass
        _report(assignment, record, gradebook, only=collected.only)


def export_class(workspace: Workspace, auto_only: bool = False, column: str | None = None) -> None:
    assignment = _load(workspace)
    if not workspace.submitters():
        raise CourseError(
            f"No one has handed in {workspace.name}. "
            f"Run `course grade {workspace.name} ZIP_OR_FOLDER` first."
        )
    with workspace.locked(), open_gradebook(workspace) as gradebook:
        record = ClassRecord(workspace)
        if column:
            record.shared = replace(
                record.shared, column=find_column(column, record.shared.maximums)
            )
        _report(assignment, record, gradebook, auto_only, on_present_tests=True)


def _report(
    assignment: Assignment,
    record: ClassRecord,
    gradebook: Gradebook,
    auto_only: bool = False,
    only: str = "",
    on_present_tests: bool = False,
) -> None:
    """Write the results, and then note in the record and the gradebook what they have said."""
    results = drafted_results(
        assignment, record, Standings(assignment, record, gradebook), auto_only
    )
    if on_present_tests and any(standing.has(Kind.OLD_TESTS) for standing in results.standings):
        raise CourseError(
            f"The tests of {assignment.name} or their points have changed since it was graded. "
            f"Regrade first, which keeps the marks: `course grade {assignment.name}`."
        )
    publish(record.workspace)
    print(summary(results, record.workspace, only))
    gradebook.settle(
        (each.student, each.late.time, each.penalty) for each in results.standings if each.is_scored
    )
    for standing in results.standings:
        if standing.student.id in record.students:
            record.students[standing.student.id] = standing.as_reported(auto_only)
    record.save_all()


def _read_roster(request: Request, record: ClassRecord) -> Roster | None:
    """The time zone is remembered, so that the next roster's times are read alike."""
    if request.zone:
        record.shared = replace(record.shared, zone=request.zone.key)
    if request.roster:
        return read_roster(request.roster, ZoneInfo(key) if (key := record.shared.zone) else None)
    if request.zone:
        print("--timezone is for a roster's times. It changes nothing until you give --roster.")
    return None


def _tell_of_intake(collected: Collected, roster: Roster | None) -> None:
    if roster and roster.code_page:
        accented = [student.name for student in roster.students if not student.name.isascii()]
        print(
            f"The roster is not in UTF-8. Read as {roster.code_page}, it has the names "
            f"{some_of(accented)}. If they look wrong, save it as .xlsx or CSV UTF-8."
        )
    for outcome, news in _NEWS.items():
        if student_ids := [key for key, each in collected.outcomes.items() if each is outcome]:
            print(news.format(some_of(student_ids)))


def _load(workspace: Workspace) -> Assignment:
    workspace.course.source_notebook(workspace.name)  # lists the assignments if this is none
    return Assignment.load(workspace.course.assignments, workspace.name)
