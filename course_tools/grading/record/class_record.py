"""All that nbgrader's gradebook has no place for, in one file a student and one for the class."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from course_tools.errors import CourseError
from course_tools.files import write_whole
from course_tools.grading.record import first_format
from course_tools.grading.record.identity import Directory, Identity
from course_tools.grading.record.student import Student
from course_tools.grading.record.workspace import Workspace

FORMAT = 2

T = TypeVar("T")


@dataclass(frozen=True)
class Shared:
    """What is known of the class as a whole."""

    roster: frozenset[str] = frozenset()  # the students on the latest one
    unmatched: dict[str, dict[str, str]] = field(default_factory=dict)  # download, file: reason
    maximums: dict[str, dict[str, float]] = field(default_factory=dict)  # LMS, column: points
    column: str = ""  # the one that the instructor has named
    zone: str = ""  # the last --timezone


_ADAPTERS: dict[type, TypeAdapter] = {kind: TypeAdapter(kind) for kind in (Shared, Student)}


class ClassRecord:
    """One assignment's class. Changes stay in memory until they are saved."""

    def __init__(self, workspace: Workspace, only: str | None = None) -> None:
        """Read the class, or `only` one student. Records of release 0.1 are converted in memory."""
        self.workspace = workspace
        self.students: dict[str, Student] = {}
        self._saved: dict[Path, object] = {}  # what is on disk in today's format
        self._forgotten: set[str] = set()
        upgrade_class = partial(first_format.shared, self._student_files())
        self.shared = self._read(self._class_file, Shared, upgrade_class)
        for key in [only] if only else self._everyone():
            upgrade = partial(first_format.student, workspace, key)
            self.students[key] = self._read(self._file(key), Student, upgrade)

    def identities(self, student_ids: Iterable[str] | None = None) -> dict[str, Identity]:
        keys = self.students if student_ids is None else student_ids
        return {key: self.students[key].identity for key in keys}

    def directory(self) -> Directory:
        return Directory(self.identities())

    def with_work(self) -> set[str]:
        recorded = {key for key, each in self.students.items() if each.deliveries or each.scored}
        return recorded | set(self.workspace.submitters())

    def forget(self, student_id: str) -> None:
        del self.students[student_id]
        self._forgotten.add(student_id)

    def save(self, student: Student) -> None:
        self.students[student.id] = student
        # The class goes first: a roster of release 0.1 is known only from the students' files.
        self._write(self._class_file, self.shared)
        self._write(self._file(student.id), student)

    def save_all(self) -> None:
        self._write(self._class_file, self.shared)
        for student in self.students.values():
            self._write(self._file(student.id), student)
        for path in map(self._file, self._forgotten - self.students.keys()):
            path.unlink(missing_ok=True)
            self._saved.pop(path, None)
        self._forgotten.clear()

    @property
    def _class_file(self) -> Path:
        return self.workspace.receipts / "class.json"

    def _student_files(self) -> Iterator[Path]:
        return self.workspace.receipts.glob("students/[!.]*.json")

    def _everyone(self) -> list[str]:
        recorded = {path.stem for path in self._student_files()}
        return sorted(recorded.union(self.workspace.submitters(), self.shared.roster))

    def _file(self, student_id: str) -> Path:
        return self.workspace.receipts / "students" / f"{student_id}.json"

    def _read(self, path: Path, kind: type[T], upgrade: Callable[[dict[str, Any]], Any]) -> T:
        try:
            fields = dict(**json.loads(path.read_bytes())) if path.exists() else {}
            if "format" not in fields:
                return _ADAPTERS[kind].validate_python(upgrade(fields))
            if (found := fields.pop("format")) != FORMAT:
                raise ValueError(f"its format is {found}")
            self._saved[path] = value = _ADAPTERS[kind].validate_python(fields, extra="forbid")
            return value
        except (TypeError, ValueError) as error:
            raise CourseError(
                f"{path} is damaged, or from a later release of these tools "
                f"({str(error).splitlines()[0]}). Restore it from a backup, or install that "
                "release."
            ) from error

    def _write(self, path: Path, value: Student | Shared) -> None:
        if self._saved.get(path) is not value and self._saved.get(path) != value:
            fields = _ADAPTERS[type(value)].dump_python(value, mode="json")
            write_whole(path, json.dumps({"format": FORMAT} | fields, indent=1))
            self._saved[path] = value
