"""Lists the files of a folder, a zip or a tar, for pictures and students' work alike.

Nothing is unpacked to disk. Hidden files, and what a system leaves behind, are passed over.
"""

import lzma
import os
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from course_lib._support.encodings import encoding_of

Name = tuple[str, ...]  # folders, then the file's own name

CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "@eadir", "icon\r"}
IS_UTF8 = 0x800  # a zip's flag on a name
# macOS writes UTF-8 without the flag, and Windows writes the code page of its language.
ZIP_ENCODINGS = ("utf-8", "cp850", "cp852", "cp866", "cp932", "cp949", "gb18030", "big5hkscs")
DAMAGE = (
    *(OSError, EOFError, UnicodeDecodeError, zlib.error, lzma.LZMAError, tarfile.TarError),
    *(zipfile.BadZipFile, RuntimeError),  # the last is zipfile's for a password or a rare method
)


class Refused(ValueError):
    """A folder or archive is past a limit, or unsafe. The message says why, without a full stop."""


@dataclass(frozen=True)
class Limits:
    files: int
    depth: int
    unpacked_bytes: int
    follow_links: bool


@dataclass(frozen=True)
class Member:
    name: Name
    size: int
    contents: Callable[[], bytes]  # may raise any of DAMAGE
    packed: tuple[int, int, int, int, int, int] | None = None  # its date and time in a zip


def walk(folder: Path, limits: Limits) -> Iterator[tuple[Name, os.DirEntry[str]]]:
    """All but the folders below `folder`, in an order that depends only on their names."""
    pending: list[tuple[Name, Path]] = [((), folder)]
    count = 0
    while pending:
        parents, current = pending.pop()
        for entry in sorted(os.scandir(current), key=lambda entry: entry.name):
            name = (*parents, composed(entry.name))
            count += 1
            _check_place(count, name, limits)
            if _is_clutter(entry.name):
                continue
            if entry.is_dir(follow_symlinks=limits.follow_links):
                pending.append((name, Path(entry)))
            else:
                yield name, entry


def open_zip(source: Path | BinaryIO) -> zipfile.ZipFile:
    """Open a zip, with the likeliest encoding for the names that do not declare theirs."""
    with zipfile.ZipFile(source) as archive:  # which takes them for cp437
        names = [item.orig_filename for item in archive.infolist() if not item.flag_bits & IS_UTF8]
    encoding = encoding_of("/".join(names).encode("cp437"), ZIP_ENCODINGS)
    return zipfile.ZipFile(source, metadata_encoding=encoding)


def zip_members(archive: zipfile.ZipFile, limits: Limits) -> Iterator[Member]:
    _check_unpacked(sum(item.file_size for item in archive.infolist()), limits)
    for count, item in enumerate(archive.infolist(), 1):
        name = _member_name(count, item.filename, limits)
        if stat.S_ISLNK(item.external_attr >> 16) and not limits.follow_links:
            raise Refused(f"{item.filename!r} is a link, which points outside the archive")
        if name and not item.filename.endswith(("/", "\\")):
            yield Member(name, item.file_size, partial(_unzipped, archive, item), item.date_time)


def tar_members(path: Path, limits: Limits) -> Iterator[Member]:
    """Each can be read until the next is asked for."""
    with tarfile.open(path, encoding="utf-8", errors="replace") as archive:
        for count, item in enumerate(archive, 1):
            _check_unpacked(item.offset_data + item.size, limits)
            name = _member_name(count, item.name, limits)
            if not name or item.isdir():
                continue
            if not item.isfile() or not (stream := archive.extractfile(item)):
                raise Refused(
                    f"{item.name!r} is a link or a device. To pack the files themselves, use "
                    "tar --dereference --hard-dereference"
                )
            yield Member(name, item.size, stream.read)
        # tarfile takes a cut or damaged header for the end, but a real end is padded with zeros.
        if set(archive.fileobj.read(tarfile.RECORDSIZE * 2)) != {0}:
            raise tarfile.ReadError("it is damaged or cut short")


def composed(name: str) -> str:
    """macOS stores é as e and an accent, and a name on Linux need not be text at all."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _unzipped(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> bytes:
    with archive.open(item) as stream:
        return stream.read(item.file_size)  # no more than it admits to


def _member_name(count: int, stored: str, limits: Limits) -> Name:
    """The parts of a name in an archive, or () for clutter."""
    path = PureWindowsPath(composed(stored))  # splits at / and \ alike
    if path.anchor or ".." in path.parts:
        raise Refused(f"{stored!r} points outside the archive")
    _check_place(count, path.parts, limits)
    return () if any(map(_is_clutter, path.parts)) else path.parts


def _is_clutter(name: str) -> bool:
    # macOS leaves .NAME.icloud in place of a file that it has moved to the cloud.
    return (name.startswith(".") and not name.endswith(".icloud")) or name.lower() in CLUTTER


def _check_place(count: int, name: Name, limits: Limits) -> None:
    if count > limits.files:
        raise Refused(f"The limit is {limits.files:,} files, and it has more")
    if len(name) > limits.depth:
        raise Refused(
            f"{name[0]!r} has over {limits.depth} levels of folders, as happens when a link leads "
            "back to its own folder"
        )


def _check_unpacked(size: int, limits: Limits) -> None:
    if size > limits.unpacked_bytes:
        raise Refused(f"The limit is {limits.unpacked_bytes:,} bytes, and it unpacks to more")
