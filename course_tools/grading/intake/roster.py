"""Reads a class list: a plain one, or one that an LMS has made."""

import re
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from course_tools.errors import CourseError
from course_tools.grading.lms import SYSTEMS
from course_tools.grading.record.identity import EMAIL, Identity, safe_name
from course_tools.grading.record.student import Listing, Student
from course_tools.grading.tables import Row, read_table
from course_tools.grading.times import read_time

# The first of these that a row fills is the student's id, and the others also find the student.
EMAILS = (EMAIL, "emailaddress")
IDS = (
    *("studentid", "id", "idnumber", "studentnumber", "userid", "username", "login", "netid"),
    *("sisuserid", "sisloginid", "canvasid", "lmsuserid", *EMAILS, "identifier"),
)
NAMES = ("name", "fullname", "studentname", "student")
FIRST_NAMES = ("firstname", "givenname", "first")
LAST_NAMES = ("lastname", "surname", "familyname", "last")
TIMES = ("submittedat", "timestamp")
HEADINGS = (*IDS, *NAMES, *FIRST_NAMES, *LAST_NAMES, *TIMES, "lastmodifiedsubmission")
NOTHING = ("", "-", "n/a")


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    maximums: dict[str, dict[str, float]]
    code_page: str


def read_roster(path: Path, zone: tzinfo | None = None) -> Roster:
    """Read every student, or raise an error that names the line at fault."""
    table = read_table(path, HEADINGS)
    rows = [(n, row) for n, row in table.rows if not any(lms.is_filler(row) for lms in SYSTEMS)]
    if not any(_first(row, IDS) for _, row in rows):
        raise CourseError(
            f"{path} lists no students under a heading such as student_id, ID, Username or "
            "Email. Add such a header row; export from Canvas or Moodle in English."
        )
    students: dict[str, Student] = {}
    for line, row in rows:
        try:
            student = _student(row, zone)
        except ValueError as error:
            raise CourseError(f"{path}, line {line}: {error}") from error
        for key in (student.id, *map(" ".join, student.identity.accounts.items())):
            if students.setdefault(key.casefold(), student) != student:
                raise CourseError(
                    f"{path}, line {line}: the id {key!r} is on an earlier line with other "
                    "details. Give each student one line."
                )
    maximums = {lms.name: found for lms in SYSTEMS if (found := lms.maximums(table))}
    unique = {student.id: student for student in students.values()}
    return Roster(list(unique.values()), maximums, table.code_page)


def _student(row: Row, zone: tzinfo | None) -> Student:
    # A spreadsheet may save the number 17 as 17.0, or a long one as 1.2E+11.
    ids = {
        EMAIL if heading in EMAILS else heading: re.sub(r"^(\d+)[.,]0+$", r"\1", row[heading])
        for heading in IDS
        if row.get(heading, "").lower() not in NOTHING
    }
    name = f"{_first(row, FIRST_NAMES)} {_first(row, LAST_NAMES)}".strip() or _first(row, NAMES)
    if not ids:
        raise ValueError(f"{name or 'this row'} has no id. Fill it in, or remove the row.")
    main, student_id = next(iter(ids.items()))
    if re.fullmatch(r"\d[.,]\d+E\+\d+", student_id, flags=re.IGNORECASE):
        raise ValueError(f"the id {student_id} has lost digits. Format the column as text.")

    accounts = {lms: account for lms in SYSTEMS if (account := lms.account(row | ids))}
    time = _first(row, TIMES if accounts else (*TIMES, "lastmodifiedsubmission"))
    listing = Listing(None if time.lower() in NOTHING else read_time(time, zone))
    for lms, account in accounts.items():
        listing = lms.listing(row, listing, zone)
        student_id = lms.student_id(account) if main in lms.id_headings(row) else student_id
        ids = {key: text for key, text in ids.items() if key not in lms.id_headings(row)}
    identity = Identity(name, ids, {lms.name: account for lms, account in accounts.items()})
    return Student(safe_name(student_id), identity, listing)


def _first(row: Row, headings: tuple[str, ...]) -> str:
    return next((row[heading] for heading in headings if row.get(heading)), "")
