"""Takes in a roster and a download. Whatever is refused is refused before anything is stored."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_tools.errors import CourseError
from course_tools.grading.engine import Assignment, NeedsAttention, OtherAssignment
from course_tools.grading.intake.choice import choose
from course_tools.grading.intake.download import open_download
from course_tools.grading.intake.enrolment import enrol
from course_tools.grading.intake.matching import Parcel, named_student, one_parcel, sort_files
from course_tools.grading.intake.roster import Roster
from course_tools.grading.intake.storing import store
from course_tools.grading.intake.succession import Outcome
from course_tools.grading.lms.folders import FOLDERS
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.entries import Entry
from course_tools.grading.record.student import Listing

SAMPLED = 25  # students whose work tells which assignment a download is for


@dataclass(frozen=True)
class Collected:
    only: str  # the one student to grade, or "" for everyone
    outcomes: dict[str, Outcome] = field(default_factory=dict)


def collect(
    source: Path | None,
    student: str | None,
    roster: Roster | None,
    assignment: Assignment,
    record: ClassRecord,
) -> Collected:
    """Bring `source` into `submitted/`, and say whose work is to be graded."""
    overtaken = enrol(roster, record) if roster else set()
    if not roster:  # then the times on record were given for the files on record
        _date_deliveries(record, dict.fromkeys(record.students, Outcome.UNCHANGED))
    root = record.workspace.submitted_root.resolve()
    if source is None or source.resolve().is_relative_to(root):
        # nbgrader's own folder is graded where it lies.
        inside = source.resolve().relative_to(root).parts if source else ()
        only = named_student(student, record).id if student else "".join(inside[:1])
        _require_work(only, record)
        collected = Collected(only)
    elif root.is_relative_to(source.resolve()):
        raise CourseError(f"{source} holds the course itself. Name the folder of submissions.")
    else:
        with open_download(source) as entries:
            parcels = _parcels(source, entries, student, record)
            _require_this_assignment(source, parcels, assignment)
            _keep_rehearsals_apart(parcels, record)
            record.save_all()
            outcomes = {
                each.student.id: store(each, assignment, record, each.student.id in overtaken)
                for each in parcels
            }
        collected = Collected(parcels[0].student.id if parcels[0].chosen else "", outcomes)
    _date_deliveries(record, collected.outcomes)
    record.save_all()
    return collected


def _require_work(only: str, record: ClassRecord) -> None:
    workspace = record.workspace
    if not any(only in ("", other) for other in workspace.submitters()):
        raise CourseError(
            f"There is nothing to grade in {workspace.submitted(only or '*')}. "
            f"Name the download: `course grade {workspace.name} ZIP_OR_FOLDER`."
        )


def _parcels(
    source: Path, entries: list[Entry], student: str | None, record: ClassRecord
) -> list[Parcel]:
    """Each student's files. Those that match no one are noted in the record."""
    if not entries:
        raise CourseError(f"{source} holds no files. Download it again.")
    download = sort_files(entries, record)
    parcels, unmatched = list(download.parcels.values()), record.shared.unmatched
    if student:
        parcels = [one_parcel(named_student(student, record, download), download, entries)]
    elif not parcels:
        raise CourseError(
            f"No file in {source} is a student's {record.workspace.name}; the first is "
            f"{entries[0].path!r}. Name files STUDENT.ipynb or STUDENT/any-name.ipynb, as "
            "the roster spells the ids, or say whose it is with --student ID."
        )
    elif source.suffix.lower() == ".ipynb" and not download.lms:
        parcels[0].source, parcels[0].chosen = "", True
    for parcel in parcels:
        if parcel.source == FOLDERS and parcel.student.handed_in.source not in ("", FOLDERS):
            parcel.source = ""  # the student hands in through an LMS, so this is a mended file

    # Files that have now been given to a student no longer match no one.
    given = {claim.entry.path for parcel in parcels for claim in parcel.claims}
    by_hand = {claim.file_name for parcel in parcels if parcel.chosen for claim in parcel.claims}
    unmatched = {
        name: {
            path: reason
            for path, reason in files.items()
            if path not in given and path.rpartition("/")[2] not in by_hand
        }
        for name, files in unmatched.items()
    }
    if not student:
        unmatched[source.resolve().name] = download.unmatched
    record.shared = replace(record.shared, unmatched=unmatched)
    return parcels


def _require_this_assignment(source: Path, parcels: list[Parcel], assignment: Assignment) -> None:
    kinds: Counter[type | None] = Counter()
    for parcel in parcels[:: len(parcels) // SAMPLED + 1]:
        try:
            choose(assignment, parcel.entries(assignment.name))
            kinds[None] += 1
        except NeedsAttention as error:
            kinds[type(error)] += 1
    notebooks = any(parcel.has_notebook for parcel in parcels)
    if kinds[OtherAssignment] > kinds[None] or not (kinds[None] or notebooks or len(parcels) < 3):
        raise CourseError(
            f"Nothing was stored, because {source} does not look like work on {assignment.name}. "
            "Check the assignment's name and the download. If a student's part of it is right, "
            "grade that with --student ID."
        )


def _keep_rehearsals_apart(parcels: list[Parcel], record: ClassRecord) -> None:
    real = any(not record.students[key].made_up for key in record.workspace.submitters())
    if real and all(parcel.student.made_up for parcel in parcels):
        raise CourseError(
            f"Real students have handed in {record.workspace.name}, and made-up ones would mix "
            "with them. Rehearse in another course: `course init FOLDER` makes one."
        )


def _date_deliveries(record: ClassRecord, outcomes: dict[str, Outcome]) -> None:
    """Tie each roster time to its files, so that it is not taken for a later attempt's."""
    for key, student in record.students.items():
        listing, delivery = student.listing or Listing(), student.handed_in
        if outcomes.get(key) is Outcome.SUPERSEDED and student.deliveries[-1] is delivery:
            if listing.time and delivery.time and listing.time < delivery.time:
                delivery = student.deliveries[0]  # an old roster has come with an old download
        elif key not in outcomes and delivery.time and not listing.revised:
            continue  # a new time that comes alone may be a correction, or a resubmission's
        if student.has_handed_in_since:
            continue
        others = [each for each in student.deliveries if each is not delivery]
        facts = {
            fact: value
            for fact in ("time", "revised")
            if (value := getattr(listing, fact)) and value not in (getattr(o, fact) for o in others)
        }
        record.students[key] = student.with_delivery(delivery, **facts)
