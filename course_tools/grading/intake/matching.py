"""Judges what kind of download this is, and gives each of its files to a student."""

import re
from dataclasses import dataclass, field, replace

from course_tools.errors import CourseError
from course_tools.grading.intake.enrolment import unused_id
from course_tools.grading.lms import SYSTEMS, Claim, Lms, folders
from course_tools.grading.lms.folders import FOLDERS
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.entries import Entry, as_the_notebook_sees
from course_tools.grading.record.identity import CANVAS, Directory, Identity, recognize, safe_name
from course_tools.grading.record.student import Student


@dataclass
class Parcel:
    """The files that one download holds for one student."""

    student: Student
    claims: list[Claim] = field(default_factory=list)
    source: str = ""  # as in a Delivery
    chosen: bool = False

    def entries(self, assignment: str) -> list[Entry]:
        named = [replace(c.entry, parts=(*c.entry.parts[:-1], c.file_name)) for c in self.claims]
        return as_the_notebook_sees(named, assignment)

    @property
    def has_notebook(self) -> bool:
        return any(claim.entry.may_be_notebook for claim in self.claims)


@dataclass
class Sorted:
    lms: Lms | None = None
    parcels: dict[str, Parcel] = field(default_factory=dict)
    unmatched: dict[str, str] = field(default_factory=dict)  # file: reason

    def add(self, student: Student, claim: Claim) -> None:
        source = self.lms.name if self.lms else FOLDERS
        self.parcels.setdefault(student.id, Parcel(student, [], source)).claims.append(claim)


def sort_files(entries: list[Entry], record: ClassRecord) -> Sorted:
    """Changes nothing in the record."""
    name, directory = record.workspace.name, record.directory()
    others = set(record.workspace.course.assignment_names()) - {name}

    def is_student(text: str) -> bool:
        return bool(directory.by_id(text))

    in_folders = {each.handed_in.source for each in record.students.values()} - {""} == {FOLDERS}
    result, claimed = Sorted(), set()
    for lms in SYSTEMS:
        claims = [claim for claim in lms.claims(entries, is_student) if claim.name != name]
        claimed = {id(claim.entry) for claim in claims}
        strays = sum(entry.suffix == ".ipynb" and id(entry) not in claimed for entry in entries)
        # One student's file is too little to show that a class of folders has moved to an LMS.
        alone = len({claim.owner for claim in claims}) == 1
        if claims and len(claims) >= strays and not (alone and lms.has_loose_names and in_folders):
            result.lms = lms
            _sort_by_account(lms, claims, record, result)
            break
        claimed = set()
    plain = folders.claims(entries, name, others, is_student)
    _sort_by_name([claim for claim in plain if id(claim.entry) not in claimed], record, result)
    return result


def _sort_by_account(lms: Lms, claims: list[Claim], record: ClassRecord, result: Sorted) -> None:
    owners = {
        lms.student_id(claim.owner): Identity(claim.name, accounts={lms.name: claim.owner})
        for claim in claims
    }
    known = record.identities()
    lms.check_numbers([known[key] for key in record.shared.roster], list(owners.values()))
    found, taken = recognize(owners, known), {key.casefold() for key in known}
    for claim in claims:
        key = lms.student_id(claim.owner)
        if key in found:
            student = record.students[found[key]]
            student = replace(student, identity=owners[key].updated(student.identity))
        else:
            student = Student(key, owners[key])
            student = replace(student, id=unused_id(student, taken))
        result.add(student, claim)


def _sort_by_name(claims: list[Claim], record: ClassRecord, result: Sorted) -> None:
    students = record.students | {key: each.student for key, each in result.parcels.items()}
    directory = Directory({key: student.identity for key, student in students.items()})
    # With a roster or an LMS to say who is in the class, an unknown name is not a new student.
    closed = bool(result.lms or record.shared.roster) or any(
        student.identity.accounts and not student.made_up for student in students.values()
    )

    def owners(claim: Claim) -> list[str]:
        if closed:
            copy_of = re.sub(r"(?<=\D)-\d$", "", claim.owner)
            return directory.by_id_or_name(claim.owner) or directory.by_id(copy_of)
        key = safe_name(claim.owner)
        return [key] if key in students or key in result.parcels else []

    def beside_their_notebook(claim: Claim) -> list[str]:
        """`s1_answers.pdf` goes with `s1.ipynb`."""
        beginnings = [claim.owner[: gap.start()] for gap in re.finditer(r"[-_ .]", claim.owner)]
        found = (owners(replace(claim, owner=beginning)) for beginning in reversed(beginnings))
        return next((each for each in found if result.parcels.keys() & each), [])

    def turn(claim: Claim) -> int:
        """Those that can only go with another file come last."""
        return 2 if claim.loose and not claim.entry.may_be_notebook else int(not owners(claim))

    for claim in sorted(claims, key=turn):
        found = owners(claim)
        if not found and claim.loose and (closed or not claim.entry.may_be_notebook):
            found = beside_their_notebook(claim)
        if not found and not closed and folders.names_a_student(claim, record.workspace.name):
            found = [safe_name(claim.owner)]
        if len(found) == 1:
            result.add(students.get(found[0]) or Student(found[0]), claim)
        else:
            result.unmatched[claim.entry.path] = _doubt(found)


def named_student(text: str, record: ClassRecord, download: Sorted | None = None) -> Student:
    """The student meant by `--student`, who may be new to a class that has no roster."""
    found = [text] if text in record.students else record.directory().by_id_or_name(text)
    if len(found) == 1:
        return record.students[found[0]]
    if not found and download and text in download.parcels:
        return download.parcels[text].student
    if found or record.shared.roster:
        raise CourseError(f"--student {text} {_doubt(found)}. Give an id from grades.csv.")
    on_canvas = any(CANVAS in each.identity.accounts for each in record.students.values())
    accounts = {CANVAS: text} if on_canvas and text.isdigit() else {}
    return Student(safe_name(text), Identity(accounts=accounts))


def one_parcel(student: Student, download: Sorted, entries: list[Entry]) -> Parcel:
    """The student's part of a class's download, or else all the files, whatever their names."""
    theirs, lms = download.parcels.get(student.id), download.lms
    several = sum(parcel.has_notebook for parcel in download.parcels.values()) > 1
    # One file's name is too little to give a student an account that they were not known to have.
    from_lms = lms and (not lms.has_loose_names or lms.name in student.identity.accounts)
    if theirs and (several or from_lms):
        return replace(theirs, chosen=True)
    if several or (lms and len(download.parcels) > 1 and not lms.has_loose_names):
        raise CourseError(
            f"These are several students' files, and none is named for {student.id}. "
            "Give the one file to grade."
        )
    return Parcel(student, [Claim(entry, "", entry.parts[-1]) for entry in entries], chosen=True)


def _doubt(found: list[str]) -> str:
    return f"could be {' or '.join(found)}" if found else "matches no student"
