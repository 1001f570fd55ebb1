"""Picks, from all that a student handed in, the notebook to grade and the files that go with it."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import starmap

from course_lib._support.archives import DAMAGE, open_zip
from course_tools.errors import CourseError
from course_tools.grading.engine import Assignment, NeedsAttention, OtherAssignment, inspect
from course_tools.grading.intake.download import zip_entries
from course_tools.grading.record.entries import Entry, as_the_notebook_sees

MAX_NOTEBOOKS_IN_ZIP = 50
MAX_BYTES_BESIDE = 50 * 10**6  # past this, a file is passed on by its name alone
MAX_FILES_BESIDE = 200
# Some students zip the whole kit, whose own folders hold none of their answers.
_KIT_FOLDERS = {"book", "course_lib", "site-packages"}


@dataclass(frozen=True)
class Choice:
    entry: Entry  # the notebook, or the student's zip that holds it
    data: bytes
    untouched: bool
    beside: tuple[tuple[str, bytes], ...] = ()  # the other files, which may hold answers


@dataclass
class _Pile:
    """A student's files, sorted by what they are. Faults are sentences for the instructor."""

    answered: dict[str, tuple[str, Choice]] = field(default_factory=dict)  # by their answers
    blank: Choice | None = None
    damaged: list[str] = field(default_factory=list)  # notebooks that cannot be read
    foreign: list[str] = field(default_factory=list)  # notebooks of something else
    strange: list[str] = field(default_factory=list)  # other kinds of file
    beside: list[Entry] = field(default_factory=list)

    def add(self, assignment: Assignment, entry: Entry, holder: Entry) -> None:
        zipped = entry.path != holder.path
        name = f"{holder.path}/{entry.path}" if zipped else entry.path
        try:
            if zipped and not entry.may_be_notebook:
                raise CourseError("It is not a notebook.")
            inspection = inspect(assignment, data := entry.read())
        except OtherAssignment as error:
            self.foreign.append(f"{name}: {error}")
            self.beside += [] if zipped else [entry]
        except CourseError as error:
            (self.damaged if entry.may_be_notebook else self.strange).append(f"{name}: {error}")
            self.beside.append(entry)
        else:
            choice = Choice(holder, data, inspection.untouched)
            if inspection.untouched:
                self.blank = choice
            elif len(self.answered) < 2:
                self.answered.setdefault(inspection.fingerprint, (name, choice))

    def choice(self) -> Choice:
        if len(self.answered) > 1:
            names = " and ".join(name for name, _ in self.answered.values())
            raise NeedsAttention(f"{names} hold different answers. Ask which one counts.")
        for name, choice in self.answered.values():
            if self.damaged:
                raise NeedsAttention(f"{self.damaged[0]} It may be later work than {name}.")
            return replace(choice, beside=tuple(_contents(self.beside)))
        # Beside a blank notebook, a file that cannot be graded may be the real work.
        faults = " ".join([*self.damaged, *self.foreign, *self.strange][:3])
        if self.blank and not faults:
            return self.blank
        if self.foreign and not (self.damaged or self.blank):
            raise OtherAssignment(faults)
        raise NeedsAttention(faults or "No notebook was handed in.")


def choose(
    assignment: Assignment, entries: Iterable[Entry], left_out: Mapping[str, str] | None = None
) -> Choice:
    """The one answered notebook, or else a blank one if it came alone. Otherwise say why not."""
    pile = _Pile()
    with ExitStack() as archives:
        for holder in (*entries, *starmap(_absent, (left_out or {}).items())):
            for entry in _unpacked(holder, assignment.name, archives):
                pile.add(assignment, entry, holder)
        return pile.choice()


def other_files(assignment: Assignment, entries: Iterable[Entry]) -> list[Entry]:
    """What a student handed in besides notebooks, taken out of any zip."""
    with ExitStack() as archives:
        unpacked = (e for holder in entries for e in _unpacked(holder, assignment.name, archives))
        contents = _contents([entry for entry in unpacked if not entry.may_be_notebook])
        return [Entry(tuple(n.split("/")), len(data), partial(bytes, data)) for n, data in contents]


def _absent(name: str, reason: str) -> Entry:
    def refuse() -> bytes:
        raise CourseError(reason)

    return Entry((name,), 0, refuse)


def _unpacked(entry: Entry, assignment: str, archives: ExitStack) -> list[Entry]:
    """The file itself or, for a zip, the student's own files in it."""
    if entry.suffix != ".zip":
        return [entry]
    try:
        inside = zip_entries(archives.enter_context(open_zip(io.BytesIO(entry.read()))), "It")
        notebooks = sum(inner.suffix == ".ipynb" for inner in inside)
        if notebooks > MAX_NOTEBOOKS_IN_ZIP:
            raise CourseError(f"It holds {notebooks} notebooks. Ask for the one to grade.")
    except CourseError as error:
        return [_absent(entry.path, str(error))]
    except (*DAMAGE, ValueError):
        return [_absent(entry.path, "It is not a readable zip.")]
    own = [each for each in inside if each.may_be_notebook or _KIT_FOLDERS.isdisjoint(each.parts)]
    return as_the_notebook_sees(own, assignment)


def _contents(entries: list[Entry]) -> Iterator[tuple[str, bytes]]:
    room = MAX_BYTES_BESIDE
    for entry in sorted(entries, key=lambda entry: (len(entry.parts), entry.size))[
        :MAX_FILES_BESIDE
    ]:
        data = f"[This file of {entry.size:,} bytes is too large or cannot be read.]".encode()
        with suppress(CourseError):
            data = entry.read() if entry.size <= room else data
        room -= len(data)
        yield entry.path, data
