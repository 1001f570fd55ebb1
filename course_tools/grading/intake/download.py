"""Lists the files of a zip, a folder or a single notebook, within limits, changing nothing."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from course_lib._support.archives import DAMAGE, Member, Refused, composed, open_zip, zip_members
from course_tools.errors import CourseError
from course_tools.grading.record.entries import LIMITS, Entry, folder_entries, refusing

# Notebooks shrink about tenfold. Only an archive that unpacks to over a gigabyte is held to this.
MAX_EXPANSION = 100


@contextmanager
def open_download(source: Path) -> Iterator[list[Entry]]:
    if source.is_dir():
        yield folder_entries(source)
    elif not source.is_file():
        raise CourseError(f"There is no file or folder called {source}.")
    elif source.suffix.lower() == ".zip" or zipfile.is_zipfile(source):
        try:
            archive = open_zip(source)
        except DAMAGE as error:
            raise CourseError(f"{source} is damaged ({error}). Download it again.") from error
        with archive:
            yield zip_entries(archive, source.name)
    else:
        yield [Entry((composed(source.name),), source.stat().st_size, source.read_bytes)]


def zip_entries(archive: zipfile.ZipFile, label: str) -> list[Entry]:
    with refusing(label):
        members = list(zip_members(archive, LIMITS))
        packed = sum(item.compress_size for item in archive.infolist())
        if sum(member.size for member in members) > max(10**9, MAX_EXPANSION * packed):
            raise Refused(f"It unpacks to over {MAX_EXPANSION} times its size")
    entries = (Entry(each.name, each.size, partial(_read, each), _time(each)) for each in members)
    return sorted(entries, key=lambda entry: entry.parts)


def _time(member: Member) -> datetime | None:
    with suppress(ValueError):
        if member.packed and member.packed[0] > 1980:  # the format's first year stands for none
            return datetime(*member.packed)
    return None


def _read(member: Member) -> bytes:
    try:
        return member.contents()
    except DAMAGE as error:
        raise CourseError("It is damaged or encrypted in the archive.") from error
