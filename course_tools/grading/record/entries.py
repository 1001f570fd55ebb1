"""A student's files, listed and read within limits."""

import hashlib
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from course_lib._support.archives import Limits, Refused, walk
from course_tools.errors import CourseError
from course_tools.grading.engine import MAX_NOTEBOOK_BYTES

LIMITS = Limits(files=100_000, depth=32, unpacked_bytes=50 * 10**9, follow_links=False)
MAX_LEVELS = 8  # of folders beside a notebook
TIMESTAMP = "timestamp.txt"  # nbgrader's record of when the work came in


@dataclass(frozen=True)
class Entry:
    """One file of a download, or of a student's folder."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], bytes]
    packed: datetime | None = None  # its time in a zip

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return Path(self.parts[-1]).suffix.lower()

    @property
    def may_be_notebook(self) -> bool:
        """Going by its name. Mail programs and browsers add endings such as `.txt`."""
        return self.suffix == ".zip" or ".ipynb" in self.parts[-1].lower()

    def read(self) -> bytes:
        """Raises CourseError if this one file cannot be had."""
        if self.size > MAX_NOTEBOOK_BYTES:
            raise CourseError(
                f"It is over the limit of {MAX_NOTEBOOK_BYTES / 10**6:.0f} MB. "
                "Ask for the notebook with its outputs cleared."
            )
        return self.open()


def folder_entries(folder: Path) -> list[Entry]:
    with refusing(str(folder)):
        entries = [
            Entry(name, file.stat(follow_symlinks=False).st_size, partial(_read_file, Path(file)))
            for name, file in (walk(folder, LIMITS) if folder.is_dir() else ())
        ]
    return sorted(entries, key=lambda entry: entry.parts)


def work_files(folder: Path) -> list[Entry]:
    return [entry for entry in folder_entries(folder) if entry.path != TIMESTAMP]


def as_the_notebook_sees(entries: Sequence[Entry], assignment: str) -> list[Entry]:
    """Paths from the notebook's folder. A file that is not below it keeps only its name."""
    paths = [entry.parts for entry in entries if entry.may_be_notebook]
    home = min(paths, key=lambda path: (assignment not in path[-1], len(path)), default=None)

    def seen(path: tuple[str, ...]) -> tuple[str, ...]:
        below = path[len(home) - 1 :] if home and path[: len(home) - 1] == home[:-1] else ()
        return below if 0 < len(below) <= MAX_LEVELS else path[-1:]

    return [replace(entry, parts=seen(entry.parts)) for entry in entries]


def digest(entries: Iterable[Entry]) -> str:
    """Changes with the files' contents, and not with their names or order."""
    contents = []
    for entry in entries:
        try:
            contents.append(hashlib.sha256(entry.read()).digest())
        except CourseError as error:
            contents.append(f"{entry.size} {error}".encode())
    return hashlib.sha256(b"".join(sorted(contents))).hexdigest()


@contextmanager
def refusing(label: str) -> Iterator[None]:
    try:
        yield
    except Refused as reason:
        raise CourseError(
            f"{label} is refused. {reason}. Check where it came from, and grade a copy "
            "that holds only the students' work."
        ) from reason


def _read_file(path: Path) -> bytes:
    # A link could lead to the solutions or to a classmate's work.
    if not stat.S_ISREG(path.lstat().st_mode):
        raise CourseError("It is a link or a device, not an ordinary file.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise CourseError(f"It cannot be read: {error.strerror}.") from error
