"""Sorts the files that came with a notebook: what its code may need, and what may be an answer."""

import codecs
from pathlib import PurePosixPath

from course_tools.files import Files
from course_tools.grading.engine.assignment import Assignment
from course_tools.grading.engine.guest.protocol import DISK_BYTES
from course_tools.grading.engine.prose import is_only_prose

TEXT = (".txt", ".md", ".markdown", ".tex", ".py", "")
_BINARY_DATA = (".pyc", ".npy", ".npz", ".pkl", ".pickle", ".mat")
_TEXT_DATA = (".csv", ".tsv", ".json", ".toml")
_NOT_THEIRS = (
    *("course_lib", "requirements.txt", "pyproject.toml", "LICENSE", "timestamp.txt"),
    *("__pycache__", "__MACOSX", "desktop.ini", "Thumbs.db"),
)


def own_files(assignment: Assignment, beside: Files) -> Files:
    """Without the assignment's own, and without what a computer leaves behind."""
    handed_out = {content.replace(b"\r\n", b"\n") for _, content in assignment.released_files}
    own = {}
    for name, content in beside:
        path = PurePosixPath(name.encode(errors="replace").decode().replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            path = PurePosixPath(path.name)
        is_litter = any(part.startswith(".") or part in _NOT_THEIRS for part in path.parts)
        if not is_litter and content.replace(b"\r\n", b"\n") not in handed_out:
            own[str(path)] = content
    return tuple(sorted(own.items()))


def for_the_code(assignment: Assignment, files: Files, code: str) -> Files:
    """What goes into the sandbox, where the assignment's own files keep their places.

    A photograph or a report stays out unless it is named, since any file costs a new sandbox.
    """
    code = "\n".join([code, *scripts(files).values()])
    taken = {name for name, _ in assignment.released_files}
    chosen, room = [], DISK_BYTES // 2
    for name, content in sorted(files, key=lambda file: len(file[1])):
        path = PurePosixPath(name)
        is_needed = path.suffix in (".py", *_BINARY_DATA, *_TEXT_DATA) or any(
            part in code for part in path.parts
        )
        if is_needed and name not in taken and (room := room - len(content)) >= 0:
            chosen.append((name, content))
    return tuple(chosen)


def for_the_marker(files: Files, code: str) -> Files:
    """Whatever is not plainly code or data."""

    def may_be_an_answer(name: str, content: bytes) -> bool:
        path = PurePosixPath(name)
        if path.suffix == ".py":
            return is_only_prose(text_of(content))
        is_named = any(f"{path.name}{end}" in code for end in "\"'")
        suffix = path.suffix.lower()
        is_data = suffix in _BINARY_DATA or (is_named and suffix in (".txt", *_TEXT_DATA))
        return bool(content.strip()) and not is_data

    return tuple(file for file in files if may_be_an_answer(*file))


def scripts(files: Files) -> dict[str, str]:
    return {name: text_of(content) for name, content in files if name.endswith(".py")}


def text_of(content: bytes) -> str:
    """The start of a text file, which Notepad may have saved as UTF-16."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content[:400_000].decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n")
