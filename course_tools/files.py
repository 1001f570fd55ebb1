"""Reads files into plain data, for a worker with no course folder, and writes them safely."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from course_tools.layout import files_under

Files = tuple[tuple[str, bytes], ...]  # relative path, content


def read_files(folder: Path, pattern: str = "**/*") -> Files:
    """The folder's files, without its notebooks."""
    paths = (path for path in files_under(folder, pattern) if path.suffix != ".ipynb")
    return tuple((path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths)


def write_files(files: Files, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that takes the place of `path` once it is whole, so a stop loses nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with replacing(path) as draft:
        # JSON can spell half a surrogate pair, which UTF-8 cannot.
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
