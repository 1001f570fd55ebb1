"""Makes a roster the class list, in memory. Whoever has handed in keeps their id and marks."""

from collections.abc import Container, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, count

from course_tools.errors import CourseError
from course_tools.grading.intake.roster import Roster
from course_tools.grading.lms import SYSTEMS
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.identity import recognize
from course_tools.grading.record.student import Listing, Student


def enrol(roster: Roster, record: ClassRecord) -> set[str]:
    """Return the students whose last submission is later than this worksheet knows."""
    with_work = record.with_work()
    known = record.identities(with_work)
    listed = {row.id: row.identity for row in roster.students}
    for lms in SYSTEMS:
        lms.check_numbers(list(listed.values()), list(known.values()))
    is_old = _newest(roster.students) < _newest(record.students.values())
    # Someone who has left is still known by their account, should their work turn up.
    accounts = {account for who in listed.values() for account in who.accounts.items()}
    for key, who in record.identities(record.students.keys() - with_work).items():
        if not who.accounts or accounts & who.accounts.items():
            record.forget(key)

    found, enrolled, overtaken = recognize(listed, known), set(), set()
    taken = {key.casefold() for key in known}
    for row in roster.students:
        if row.id in found:
            student = record.students[found[row.id]]
            old, new = student.listing or Listing(), row.listing or Listing()
            if old.revised and new.revised and new.revised < old.revised:
                overtaken.add(student.id)
            listing = _updated(old, new, is_old or student.id in overtaken)
            identity = student.identity.updated(row.identity)
            student = replace(student, identity=identity, listing=listing)
        else:
            student = replace(row, id=unused_id(row, taken))
        record.students[student.id] = student
        enrolled.add(student.id)
        taken.add(student.id.casefold())
    maximums = record.shared.maximums | roster.maximums
    record.shared = replace(record.shared, roster=frozenset(enrolled), maximums=maximums)
    return overtaken


def _newest(students: Iterable[Student]) -> datetime:
    """The last submission that a worksheet shows, which tells its age."""
    times = (student.listing.revised for student in students if student.listing)
    return max(filter(None, times), default=datetime.min.replace(tzinfo=UTC))


def _updated(old: Listing, new: Listing, is_old_worksheet: bool) -> Listing:
    if not new.from_lms:  # a plain list cannot undo what a worksheet has said
        return replace(old, time=new.time or old.time)
    if old.revised and (is_old_worksheet or not new.revised):
        return old
    if new.revised and old.from_lms and old.time and not new.time:
        raise CourseError("The last worksheet came with --timezone. Give it again.")
    return new


def unused_id(student: Student, taken: Container[str]) -> str:
    """The student's id or, if someone else has it, one that says where it came from."""
    ids = [student.id, *(f"{lms.lower()}-{n}" for lms, n in student.identity.accounts.items())]
    numbered = (f"{student.id}-{number}" for number in count(2))
    return next(key for key in chain(ids, numbered) if key.casefold() not in taken)
