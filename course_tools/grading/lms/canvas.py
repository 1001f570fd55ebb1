"""Canvas: its download, its gradebook export and its imports. docs/lms.md gives the sources."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from course_tools.errors import CourseError
from course_tools.grading.lms.common import Claim, Feedback, Lms, Scores, Upload
from course_tools.grading.record.entries import Entry
from course_tools.grading.record.identity import CANVAS
from course_tools.grading.record.student import Student
from course_tools.grading.tables import Row, Table, number, points

# Canvas takes the first two numbers between underscores for the user's and the file's, so no word
# of the name is a number. The name is in lower case, and is absent under anonymous grading.
_FILE = re.compile(
    r"(?:(?P<name>(?:(?!\d+_)[^\s_A-Z]*_)*?(?!\d+_)[^\s_A-Z]*)_)??(?P<late>(?:LATE|late)_)?"
    r"(?P<id>[1-9]\d*|anon_[^\W_]+)_(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|text\.html|link\.html)"
)
_YEAR, _MONTH, _DAY = r"20\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_DATE = re.compile(rf"{_YEAR}_{_MONTH}_|{_DAY}_{_DAY}_{_YEAR}\D|{_YEAR}[01]\d[0-3]\d_\d{{4,6}}_")
_COLUMN = re.compile(r"(.*) \(\d+\)")  # an assignment's title, and Canvas's number for it


class Canvas(Lms):
    name = CANVAS
    has_loose_names = True
    numbers_uploads = True

    def claims(self, entries: Sequence[Entry], is_student: Callable[[str], bool]) -> list[Claim]:
        found = [(entry, name) for entry in entries if (name := _parse(entry.parts[-1]))]
        folders: dict[tuple[str, ...], set[str]] = {
            entry.parts[:-1]: set() for entry in entries if entry.may_be_notebook
        }
        names = defaultdict(set)
        for entry, name in found:
            names[name["id"]].add(name["name"])
            if entry.may_be_notebook:
                folders[entry.parts[:-1]].add(name["id"])
        # Canvas puts the class in one folder, and gives each user one name.
        folder_each = len(folders) > 1 and all(len(ids) < 2 for ids in folders.values())
        is_plain = (
            folder_each
            or any(is_student(part) for folder in folders for part in folder)
            or any(len(borne) > 1 for borne in names.values())
            or all(_DATE.match(name.string, name.start("id")) for _, name in found)
        )
        return [] if is_plain else [_claim(entry, name) for entry, name in found]

    def student_id(self, account: str) -> str:
        return account

    def account(self, row: Row) -> str:
        return next(filter(None, map(row.get, self.id_headings(row))), "")

    def id_headings(self, row: Row) -> tuple[str, ...]:
        return ("canvasid", "id") if _is_export(row) else ("canvasid",)

    def is_filler(self, row: Row) -> bool:
        """The rows of points and posting policy under the header, and the Test Student."""
        fillers = ("student, test",) if row.get("id") else ("", "points possible")
        return _is_export(row) and _label(row) in fillers

    def maximums(self, table: Table) -> dict[str, float]:
        return {
            title: number(row[heading]) or 0
            for _, row in table.rows
            if _is_export(row) and _label(row) == "points possible"
            for heading, title in table.titles.items()
            if _COLUMN.fullmatch(title) or number(row[heading])
        }

    def upload(self, scores: Scores) -> Upload:
        """The import sets Points Possible only for a new assignment, so scores are scaled to it."""
        columns = _columns_for(scores)
        maximums = {scores.maximums[title] for title in columns}
        if len(maximums) > 1:
            return Upload(
                [],
                [],
                "There is no upload for Canvas yet, because its assignments differ in points and "
                f"none is clearly {scores.assignment}. Name it: `course export {scores.assignment} "
                f'--column "TITLE"`. The gradebook has: {", ".join(map(_title, columns))}.',
            )
        theirs = next(iter(maximums), 0)
        out_of = theirs or scores.maximum
        # Only a column that is certainly this assignment is filled without Canvas asking.
        certain = len(columns) == 1 and _is_called(columns[0], scores.column or scores.assignment)
        title = columns[0] if certain and not scores.automatic_only else scores.title
        rows: list[list[object]] = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
            ["Points Possible", "", "", "", "", out_of],
        ]
        for student, score in scores.students:
            account = student.identity.accounts.get(CANVAS, "")
            ids = [account, "", ""] if account.isdigit() else ["", "", student.own_id]
            rows.append([student.name or student.id, *ids, "", scores.scaled(score, out_of)])
        advice = (
            f"Scores for Canvas are out of {points(out_of)}, like {_title(columns[0])} there."
            if theirs
            else f"Scores for Canvas are out of {points(out_of)}. If its Points Possible differ, "
            "give its gradebook export as --roster."
        )
        return Upload(rows, [student.id for student, _ in scores.students], advice)

    def handed_back(self, student: Student, feedback: Feedback) -> tuple[str, str] | None:
        """Canvas attaches a file under the name that the student gave theirs."""
        name = student.lms_file
        return (name, feedback.notebook()) if name.lower().endswith(".ipynb") else None


def find_column(title: str, maximums: Mapping[str, Mapping[str, float]]) -> str:
    """The column of Canvas's gradebook that the instructor means by `title`."""
    columns = maximums.get(CANVAS, {})
    found = [column for column in columns if _is_called(column, title)]
    if len(found) != 1:
        known = f"It has: {', '.join(columns)}." if columns else "Give its export as --roster."
        raise CourseError(f"{title!r} is not one assignment in Canvas's gradebook. {known}")
    return found[0]


def _is_called(column: str, title: str) -> bool:
    return title.casefold().strip() in (column.casefold(), _title(column).casefold())


def _columns_for(scores: Scores) -> list[str]:
    """The gradebook's columns that this assignment may be."""
    word = re.compile(rf"(?<![^\W_]){re.escape(scores.assignment)}(?![^\W_])", re.IGNORECASE)
    return (
        [
            title
            for title in scores.maximums
            if _is_called(title, scores.column or scores.assignment)
        ]
        or list(filter(word.search, scores.maximums))
        or list(scores.maximums)
    )


def _title(column: str) -> str:
    return found[1] if (found := _COLUMN.fullmatch(column)) else column


def _parse(file_name: str) -> re.Match[str] | None:
    found = _FILE.fullmatch(file_name)
    return None if not found or (found["name"] is None and found["id"].isdigit()) else found


def _claim(entry: Entry, found: re.Match[str]) -> Claim:
    # Canvas numbers a name that was sent before, and `helper-1.py` could not be imported.
    own_name = re.sub(r"-\d+(?=\.py$)", "", found["file"] or found.string)
    upload = int(found["upload"]) if found["upload"] else None
    name, late = found["name"] or "", bool(found["late"])
    return Claim(entry, found["id"], own_name, name, late, upload, found.string)


def _is_export(row: Row) -> bool:
    return "id" in row and "section" in row and ("student" in row or "sisloginid" in row)


def _label(row: Row) -> str:
    name = row.get("student") or f"{row.get('lastname', '')}, {row.get('firstname', '')}"
    return name.strip(", ").casefold()
