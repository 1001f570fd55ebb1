"""Moodle: its download, its grading worksheet and its imports. docs/lms.md gives the sources."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from course_tools.errors import CourseError
from course_tools.grading.lms.common import Claim, Feedback, Lms, Scores, Upload
from course_tools.grading.record.entries import Entry
from course_tools.grading.record.identity import Identity, recognize, same_name
from course_tools.grading.record.student import Listing, Student
from course_tools.grading.tables import Row, Table, number, points
from course_tools.grading.times import read_time

MOODLE = "Moodle"
# Moodle splits a name at underscores, having turned those in the student's own into spaces.
_PREFIX = re.compile(r"(?P<name>[^_]*)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_EXTENSION = re.compile(r"extension granted until: (.*?)(?: -|$)", re.IGNORECASE)


class Moodle(Lms):
    name = MOODLE
    same_order_within = 60  # seconds: the times in a zip do not say which of two such is later

    def claims(self, entries: Sequence[Entry], is_student: Callable[[str], bool]) -> list[Claim]:
        return list(filter(None, map(_claim, entries)))

    def student_id(self, account: str) -> str:
        return f"moodle-{account}"  # participants are numbered afresh for each assignment

    def account(self, row: Row) -> str:
        found = re.fullmatch(r"participant ?(\d+)", row.get("identifier", "").lower())
        return found[1] if found else ""

    def id_headings(self, row: Row) -> tuple[str, ...]:
        return ("identifier",)

    def listing(self, row: Row, plain: Listing, zone: tzinfo | None) -> Listing:
        """The worksheet's times name no zone. Without one, its status still says who is late."""
        status, submitted = row.get("status", ""), row.get("lastmodifiedsubmission", "")
        extension = _EXTENSION.search(status)
        revised = None
        with suppress(ValueError):
            revised = _time(submitted, UTC)
        return Listing(
            time=_time(submitted, zone) or plain.time,
            from_lms=True,
            late=bool(re.search(r"\blate\b", status, re.IGNORECASE)),
            draft=status.casefold().startswith("draft"),
            due=_time(extension[1] if extension else row.get("duedate", ""), zone),
            revised=revised,
            grade_modified=row.get("lastmodifiedgrade", ""),
        )

    def maximums(self, table: Table) -> dict[str, float]:
        found = (number(row.get("maximumgrade", "")) for _, row in table.rows if self.account(row))
        maximum = next(filter(None, found), None)
        return {"": maximum} if maximum else {}

    def check_numbers(self, listed: Sequence[Identity], submitters: Sequence[Identity]) -> None:
        sheet = {who.accounts[MOODLE]: who for who in listed if MOODLE in who.accounts}
        work = {who.accounts[MOODLE]: who for who in submitters if MOODLE in who.accounts}
        shared = sheet.keys() & work.keys()
        unnumbered = [
            {f"#{key}": Identity(who.name, who.ids) for key, who in each.items()}
            for each in (sheet, work)
        ]
        pairs = recognize(*unnumbered)
        renumbered = [old for new, old in pairs.items() if new != old]
        # A name alone may be a namesake's, so then it takes most of the class.
        if any(unnumbered[1][old].ids for old in renumbered) or 2 * len(renumbered) > len(pairs):
            raise CourseError(
                "The worksheet and the download number the students differently, so one of them "
                "is from another Moodle assignment. Download both from this one, and try again."
            )
        # A group's folder bears the group's number, which may well be some student's too.
        names = [(sheet[key].name, work[key].name) for key in shared if not work[key].ids]
        alike = [
            same_name(own, folder) or folder.endswith(f"-{own}")
            for own, folder in names
            if own and folder != "Participant"
        ]
        if alike and not any(alike):
            raise CourseError(
                "The worksheet and the download give the same numbers to different names. If "
                "these are groups' submissions, use a class list as --roster: see docs/lms.md."
            )

    def upload(self, scores: Scores) -> Upload:
        participants = [pair for pair in scores.students if MOODLE in pair[0].identity.accounts]
        if not participants:  # for the gradebook's import, which asks what each column is
            rows: list[list[object]] = [
                [s.own_id, s.identity.email, score] for s, score in scores.students
            ]
            header = ["Student id", "Email address", scores.title]
            return Upload([header, *rows], [student.id for student, _ in scores.students])

        out_of = scores.maximums.get("", scores.maximum)
        # Moodle silently skips a grade over the maximum, as extra credit could give, and a row
        # whose grade it has touched since the time in the last column.
        rows = [
            [
                f"Participant {student.identity.accounts[MOODLE]}",
                student.name,
                min(scores.scaled(score, out_of), out_of),
                out_of,
                (student.listing or Listing()).grade_modified or "-",
            ]
            for student, score in participants
        ]
        header = ["Identifier", "Full name", "Grade", "Maximum grade", "Last modified (grade)"]
        advice = f"Scores for Moodle are out of {points(out_of)}."
        if not scores.maximums:
            advice += " Set its maximum grade to that, or give its worksheet as --roster."
        return Upload([header, *rows], [student.id for student, _ in participants], advice)

    def handed_back(self, student: Student, feedback: Feedback) -> tuple[str, str]:
        name = re.sub(r"[\W_]+", " ", student.name).strip() or "Participant"
        folder = f"{name}_{student.identity.accounts[MOODLE]}_assignsubmission_file_"
        return f"{folder}/{feedback.assignment}-feedback.html", feedback.page


def _claim(entry: Entry) -> Claim | None:
    for part in entry.parts:
        if found := _PREFIX.fullmatch(part):
            file_name = (found["file"] if part == entry.parts[-1] else None) or entry.parts[-1]
            # The zip's times tell an old download from a new one.
            packed = int(entry.packed.replace(tzinfo=UTC).timestamp()) if entry.packed else None
            return Claim(entry, found["id"], file_name, found["name"], order=packed)
    return None


def _time(text: str, zone: tzinfo | None) -> datetime | None:
    return read_time(text, zone) if zone and text not in ("", "-") else None
