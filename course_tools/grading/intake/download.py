"""Lists the files of a zip, a folder or a single notebook, within limits, changing nothing."""

import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path, PureWindowsPath

from course_lib.datasets.sources import open_zip
from course_tools.errors import CourseError
from course_tools.grading.record.files import (
    MAX_FILES,
    Entry,
    folder_entries,
    is_clutter,
    refuse_if,
    tidy,
)

MAX_BYTES = 50 * 10**9
MAX_DEPTH = 32
# Notebooks shrink about tenfold. Only an archive that unpacks to over a gigabyte is held to this.
MAX_EXPANSION = 100
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@contextmanager
def open_download(source: Path) -> Iterator[list[Entry]]:
    if source.is_dir():
        yield folder_entries(source)
    elif not source.is_file():
        raise CourseError(f"There is no file or folder called {source}.")
    elif source.suffix.lower() == ".zip" or zipfile.is_zipfile(source):
        try:
            archive = open_zip(source)
        except (*DAMAGED_ZIP, UnicodeError) as error:
            raise CourseError(f"{source} is damaged ({error}). Download it again.") from error
        with archive:
            yield zip_entries(archive, source.name)
    else:
        yield [Entry((tidy(source.name),), source.stat().st_size, source.read_bytes)]


def zip_entries(archive: zipfile.ZipFile, label: str) -> list[Entry]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    unpacked = sum(member.file_size for member in members)
    packed = sum(member.compress_size for member in members)
    refuse_if(len(members) > MAX_FILES, label, f"it has over {MAX_FILES:,} files")
    refuse_if(unpacked > MAX_BYTES, label, f"it unpacks to over {MAX_BYTES // 10**9} GB")
    refuse_if(
        unpacked > max(10**9, MAX_EXPANSION * packed),
        label,
        f"it unpacks to over {MAX_EXPANSION} times its size",
    )
    entries = []
    for member in members:
        path = PureWindowsPath(member.filename)  # splits at either kind of slash
        escapes = path.anchor or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16)
        refuse_if(bool(escapes), label, f"{member.filename!r} leads outside the archive")
        refuse_if(len(path.parts) > MAX_DEPTH, label, f"it nests over {MAX_DEPTH} folders")
        if path.parts and not any(map(is_clutter, path.parts)):
            read = partial(_read_member, archive, member)
            entries.append(
                Entry(tuple(map(tidy, path.parts)), member.file_size, read, _time(member))
            )
    return sorted(entries, key=lambda entry: entry.parts)


def _time(member: zipfile.ZipInfo) -> datetime | None:
    with suppress(ValueError):
        if member.date_time[0] > 1980:  # the first year of the format stands for no time at all
            return datetime(*member.date_time)
    return None


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size)  # bounded, even if the size is a lie
    except DAMAGED_ZIP as error:
        raise CourseError("It is damaged or encrypted in the archive.") from error
