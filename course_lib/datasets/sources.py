"""The files of a data set, from a folder, a zip or a tar, with errors that speak of loading."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from course_lib._support import archives
from course_lib._support.archives import DAMAGE, Limits, Member, Name, Refused
from course_lib.datasets import errors
from course_lib.datasets.errors import DataError, check_limit

TAR_ENDING = re.compile(r"\.(tgz|tar|tar( ?\(\d+\))?\.(gz|bz2|xz))$", re.I)  # also x.tar (1).gz


@dataclass(frozen=True)
class File:
    """A file that can be read until the next one is asked for."""

    name: Name
    size: int
    contents: Callable[[], bytes]

    def read(self) -> bytes:
        shown = "/".join(self.name)
        check_limit(self.size, errors.MAX_FILE_BYTES, "bytes in a file", f"Remove {shown}.")
        try:
            return self.contents()
        except DAMAGE as error:
            raise DataError(f"Cannot read {shown} ({error}). Copy or pack it again.") from error


def files_in(path: Path) -> Iterator[File]:
    """Every file in a folder or archive but hidden ones and clutter; or else the file itself."""
    with _explaining(path):
        for member in _members(path):
            yield File(member.name, member.size, member.contents)


def walk(folder: Path) -> Iterator[tuple[Name, os.DirEntry[str]]]:
    """The ordinary files below a folder, following links."""
    with _explaining(folder):
        for name, entry in archives.walk(folder, _limits()):
            if entry.is_file() or not Path(entry).exists():  # a dead link must be reported
                yield name, entry


def unreadable(path: Path, error: Exception) -> DataError:
    """The error for a damaged or forbidden file."""
    return DataError(
        f"Cannot read {path} ({error}). Check that it is complete and that you may read it, "
        "or copy it again."
    )


def _members(path: Path) -> Iterator[Member]:
    if path.is_dir():
        for name, entry in walk(path):
            yield Member(name, entry.stat().st_size, Path(entry).read_bytes)
    elif path.name.lower().endswith(".zip"):
        with archives.open_zip(path) as archive:
            yield from archives.zip_members(archive, _limits())
    elif TAR_ENDING.search(path.name):
        yield from archives.tar_members(path, _limits())
    else:
        yield Member((path.name,), path.stat().st_size, path.read_bytes)


def _limits() -> Limits:
    return Limits(errors.MAX_FILES, errors.MAX_DEPTH, errors.MAX_ARCHIVE_BYTES, follow_links=True)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except Refused as reason:
        raise DataError(
            f"{path} is refused. {reason}. Load a folder that holds only the pictures themselves."
        ) from reason
    except DAMAGE as error:
        raise unreadable(path, error) from error
