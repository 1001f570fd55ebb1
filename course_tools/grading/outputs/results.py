"""Writes `results/NAME/` afresh from the record."""

import re
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC
from pathlib import Path

import yaml

from course_tools.files import write_whole
from course_tools.grading.engine import Assignment
from course_tools.grading.lms import SYSTEMS, Scores
from course_tools.grading.outputs.feedback import Feedback
from course_tools.grading.outputs.report import report_page
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.remarks import Kind
from course_tools.grading.record.standing import MISSING, Standing, Work
from course_tools.grading.record.student import Student
from course_tools.grading.record.workspace import Workspace
from course_tools.grading.tables import as_csv
from course_tools.layout import Course

_SYSTEMS = "|".join(lms.name.lower() for lms in SYSTEMS)
OUR_FILES = re.compile(rf"feedback|({_SYSTEMS})(-auto-only)?(\.csv|-feedback\.zip)")


@dataclass
class Results:
    unmatched: dict[str, str]
    standings: list[Standing] = field(default_factory=list)
    uploads: list[str] = field(default_factory=list)  # the names of the files for the LMS
    exported: set[str] = field(default_factory=set)  # the students they hold
    not_exported: list[str] = field(default_factory=list)  # with a score, but unknown to the LMS
    by_hand: list[str] = field(default_factory=list)  # whose feedback the LMS could not route
    advice: list[str] = field(default_factory=list)


def drafted_results(
    assignment: Assignment,
    record: ClassRecord,
    standings: Iterable[tuple[Standing, Work | None]],
    auto_only: bool = False,
) -> Results:
    """Uploads hold final scores only or, if `auto_only`, automatic points under other names."""
    shared, draft = record.shared, _draft(record.workspace)
    site, tag = _site(record.workspace.course), "-auto-only" if auto_only else ""
    shutil.rmtree(draft, ignore_errors=True)
    (draft / "feedback").mkdir(parents=True)

    results = Results({k: why for files in shared.unmatched.values() for k, why in files.items()})
    scored: list[tuple[Student, float]] = []
    with ExitStack() as stack:
        archives: dict[str, zipfile.ZipFile] = {}
        for standing, work in standings:
            results.standings.append(standing)
            if standing.status == MISSING:
                continue
            student, feedback = standing.student, Feedback.of(assignment, standing, work, site)
            write_whole(draft / "feedback" / f"{student.id}.html", feedback.page)
            score = standing.auto_only_score if auto_only else standing.score
            if score is None or standing.has(Kind.DROPPED):
                continue
            scored.append((student, score))
            for lms in (lms for lms in SYSTEMS if lms.name in student.identity.accounts):
                if not (file := lms.handed_back(student, feedback)):
                    results.by_hand.append(student.id)
                    continue
                if lms.name not in archives:
                    path = draft / f"{lms.name.lower()}{tag}-feedback.zip"
                    archives[lms.name] = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED)
                    stack.enter_context(archives[lms.name])
                archives[lms.name].writestr(file[0], file[1].encode(errors="replace"))

    # A spreadsheet for the LMS that the class came from, or for each if it came from none.
    used = {name for student in record.students.values() for name in student.identity.accounts}
    maximum = assignment.auto_max if auto_only else assignment.max_score
    for lms in (lms for lms in SYSTEMS if scored and (lms.name in used or not used)):
        theirs = shared.maximums.get(lms.name, {})
        upload = lms.upload(
            Scores(assignment.name, auto_only, maximum, scored, theirs, shared.column)
        )
        if upload.rows:
            write_whole(draft / f"{lms.name.lower()}{tag}.csv", as_csv(upload.rows))
        results.exported.update(upload.student_ids)
        results.advice += [upload.advice] if used and upload.advice else []
    results.not_exported = [each.id for each, _ in scored if each.id not in results.exported]
    results.uploads = sorted(path.name for path in draft.iterdir() if path.is_file())

    write_whole(draft / "grades.csv", _grades_csv(results.standings, assignment))
    page = report_page(assignment, results.standings, results.unmatched, bool(shared.roster))
    write_whole(draft / "report.html", page)
    return results


def publish(workspace: Workspace) -> None:
    """Replace our own files, so that no stale upload is left, and spare the instructor's."""
    draft, results = _draft(workspace), workspace.results
    results.mkdir(parents=True, exist_ok=True)
    for path in list(results.iterdir()):
        if OUR_FILES.fullmatch(path.name):
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    for path in list(draft.iterdir()):
        shutil.move(path, results / path.name)
    draft.rmdir()


def _draft(workspace: Workspace) -> Path:
    return workspace.receipts / "results-draft"


def _grades_csv(standings: Sequence[Standing], assignment: Assignment) -> str:
    header = ["student_id", "name", "status", "auto_score", "auto_max", "score", "max_score"]
    header += ["late", "submitted_utc", "late_penalty", "previous_score", "email", "notes"]
    header += ["roster_id"]
    rows = (
        [each.student.id, each.name, each.status]
        + [each.auto_score, assignment.auto_max, each.score, assignment.max_score, each.late]
        + [each.late.time and f"{each.late.time.astimezone(UTC):%Y-%m-%d %H:%M:%S}"]
        + [each.penalty or None, each.previous_score, each.student.identity.email, each.notes]
        + [each.student.own_id if each.student.listing else ""]
        for each in standings
    )
    return as_csv([header, *rows])


def _site(course: Course) -> str:
    config = yaml.safe_load((course.root / "_config.yml").read_bytes()) or {}
    address = (config.get("html") or {}).get("baseurl") or ""
    return address and f"{address.rstrip('/')}/"
