"""Makes a roster the class list, in memory. Whoever has handed in keeps their id and marks."""

from collections.abc import Container
from dataclasses import replace
from itertools import chain, count

from course_tools.errors import CourseError
from course_tools.grading.intake.roster import Roster
from course_tools.grading.lms import SYSTEMS
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.identity import recognize
from course_tools.grading.record.student import Listing, Student


def enrol(roster: Roster, record: ClassRecord) -> set[str]:
    """Return the students of whose work this roster knows less than an earlier one did."""
    with_work = record.with_work()
    known = record.identities(with_work)
    listed = {row.id: row.identity for row in roster.students}
    for lms in SYSTEMS:
        lms.check_numbers(list(listed.values()), list(known.values()))
    for key in record.students.keys() - with_work:
        record.forget(key)

    found, enrolled, behind = recognize(listed, known), set(), set()
    taken = {key.casefold() for key in known}
    for row in roster.students:
        if row.id in found:
            student = record.students[found[row.id]]
            old, new = student.listing or Listing(), row.listing or Listing()
            if old.revised and new.revised and new.revised < old.revised:
                behind.add(student.id)
                new = old
            elif new.revised and old.from_lms and old.time and not new.time:
                raise CourseError("The last worksheet came with --timezone. Give it again.")
            elif not new.from_lms:  # a plain list cannot undo what a worksheet has said
                new = replace(old, time=new.time or old.time)
            student = replace(student, identity=student.identity.updated(row.identity), listing=new)
        else:
            student = replace(row, id=unused_id(row, taken))
        record.students[student.id] = student
        enrolled.add(student.id)
        taken.add(student.id.casefold())
    maximums = record.shared.maximums | roster.maximums
    record.shared = replace(record.shared, roster=frozenset(enrolled), maximums=maximums)
    return behind


def unused_id(student: Student, taken: Container[str]) -> str:
    """The student's id or, if someone else has it, one that says where it came from."""
    ids = [student.id, *(f"{lms.lower()}-{n}" for lms, n in student.identity.accounts.items())]
    numbered = (f"{student.id}-{number}" for number in count(2))
    return next(key for key in chain(ids, numbered) if key.casefold() not in taken)
