"""The files in a folder, a zip or a tar, all alike. Nothing is ever unpacked to disk."""

import lzma
import os
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath

from course_lib.datasets import errors
from course_lib.datasets.errors import DataError, check_limit

Name = tuple[str, ...]  # folders, then the file's own name

CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "icon\r"}
TAR_ENDING = re.compile(r"\.(tgz|tar|tar( ?\(\d+\))?\.(gz|bz2|xz))$", re.I)  # also x.tar (1).gz
IS_UTF8 = 0x800  # a zip's flag on a name
# macOS writes UTF-8 without the flag, and Windows writes the code page of its language.
ZIP_ENCODINGS = ("utf-8", "cp850", "cp852", "cp866", "cp932", "cp949", "gb18030", "big5hkscs")
DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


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
        except (*DAMAGE, RuntimeError) as error:  # zipfile's error for a password
            raise DataError(f"Cannot read {shown} ({error}). Copy or pack it again.") from error


def files_in(path: Path) -> Iterator[File]:
    """Every file in a folder or archive but hidden ones and clutter; or else the file itself."""
    try:
        if path.is_dir():
            for name, entry in walk(path):
                yield File(name, entry.stat().st_size, Path(entry).read_bytes)
        elif path.name.lower().endswith(".zip"):
            yield from _zip_files(path)
        elif TAR_ENDING.search(path.name):
            yield from _tar_files(path)
        else:
            yield File((path.name,), path.stat().st_size, path.read_bytes)
    except (*DAMAGE, UnicodeDecodeError) as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: Exception) -> DataError:
    """The error for a damaged or forbidden file."""
    return DataError(
        f"Cannot read {path} ({error}). Check that it is complete and that you may read it, "
        "or copy it again."
    )


def walk(folder: Path) -> Iterator[tuple[Name, os.DirEntry[str]]]:
    """The files below a folder, following links, in an order that depends only on their names."""
    pending: list[tuple[Name, Path]] = [((), folder)]
    count = 0
    while pending:
        parents, current = pending.pop()
        for entry in sorted(os.scandir(current), key=lambda entry: entry.name):
            name = (*parents, _composed(entry.name))
            count += 1
            _check_place(count, name)
            if _is_clutter(entry.name):
                continue
            if entry.is_dir():
                pending.append((name, Path(entry)))
            elif entry.is_file() or not Path(entry).exists():  # a dead link must be reported
                yield name, entry


def _zip_files(path: Path) -> Iterator[File]:
    with open_zip(path) as archive:
        _check_unpacked(sum(member.file_size for member in archive.infolist()))
        for count, member in enumerate(archive.infolist(), 1):
            name = _member_name(count, member.filename)
            if name and not member.filename.endswith(("/", "\\")):
                yield File(name, member.file_size, partial(_read_zipped, archive, member))


def open_zip(path: Path) -> zipfile.ZipFile:
    """Open a zip, with the likeliest encoding for the names that do not declare theirs."""
    with zipfile.ZipFile(path) as archive:  # which takes them for cp437
        names = [item.orig_filename for item in archive.infolist() if not item.flag_bits & IS_UTF8]
    encoding = encoding_of("/".join(names).encode("cp437"), ZIP_ENCODINGS)
    return zipfile.ZipFile(path, metadata_encoding=encoding)


def encoding_of(text: bytes, candidates: tuple[str, ...]) -> str:
    """The likeliest of the `candidates` for the encoding of a list of paths or a table."""
    if text.isascii():
        return "ascii"
    import chardet  # slow to import, and most data does not need it

    # Only the accented names are evidence, and a thousand repeats of one would mislead.
    names = dict.fromkeys(name for name in re.split(rb"[/,;\t\r\n]", text) if not name.isascii())
    sample = text if b"\0" in text else b"\n".join(names)  # UTF-16 cannot be cut up
    guess = chardet.detect(sample, include_encodings=candidates, no_match_encoding="utf-8")
    return guess["encoding"] or "utf-8"


def _read_zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        return stream.read(member.file_size)  # no more than it admits to


def _tar_files(path: Path) -> Iterator[File]:
    with tarfile.open(path, encoding="utf-8", errors="replace") as archive:
        for count, member in enumerate(archive, 1):
            _check_unpacked(member.offset_data + member.size)
            name = _member_name(count, member.name)
            if not name or member.isdir():
                continue
            if not member.isfile() or not (stream := archive.extractfile(member)):
                raise DataError(
                    f"{member.name} in {path.name} is a link or a device, not a file. Pack the "
                    "files themselves, with tar --dereference --hard-dereference or as a zip."
                )
            yield File(name, member.size, stream.read)
        # tarfile takes a cut or damaged header for the end, but a real end is padded with zeros.
        if set(archive.fileobj.read(tarfile.RECORDSIZE * 2)) != {0}:
            raise tarfile.ReadError("it is damaged or cut short")


def _member_name(count: int, stored: str) -> Name:
    """The parts of a name in an archive, or () for clutter."""
    path = PureWindowsPath(_composed(stored))  # splits at / and \ alike
    if path.anchor or ".." in path.parts:
        raise DataError(
            f"The archive holds {stored}, which points outside it. "
            "Pack the folder again from inside its parent folder."
        )
    _check_place(count, path.parts)
    return () if any(map(_is_clutter, path.parts)) else path.parts


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)  # macOS stores é as e and an accent


def _is_clutter(name: str) -> bool:
    # macOS leaves .NAME.icloud in place of a file that it has moved to the cloud.
    return (name.startswith(".") and not name.endswith(".icloud")) or name.lower() in CLUTTER


def _check_place(count: int, name: Name) -> None:
    check_limit(count, errors.MAX_FILES, "files", "Load a folder that holds only the pictures.")
    remedy = f"Look in {name[0]} for a link that leads back to its own folder." if name else ""
    check_limit(len(name), errors.MAX_DEPTH, "levels of folders", remedy)


def _check_unpacked(size: int) -> None:
    remedy = "If it really holds that many pictures, unpack it and load the folder."
    check_limit(size, errors.MAX_ARCHIVE_BYTES, "unpacked bytes in an archive", remedy)
