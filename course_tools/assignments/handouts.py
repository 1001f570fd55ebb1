"""Which of the files beside a source notebook go to students."""

import fnmatch
from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode

from course_tools.assignments.mentions import groups, in_groups, module_code, named, with_modules
from course_tools.errors import CourseError
from course_tools.layout import files_under

DECLARED = "hand_out"  # the key, in a source notebook's metadata, of a list of names or patterns


def files_beside(source: Path, ignore: Sequence[str]) -> list[str]:
    """`ignore` is nbgrader's list of patterns for the files and folders that it never copies."""
    paths = (path.relative_to(source.parent) for path in files_under(source.parent))
    return [
        path.as_posix()
        for path in paths
        if path != Path(source.name) and not any(fnmatch.filter(path.parts, p) for p in ignore)
    ]


def handed_out(
    source: Path, names: Sequence[str], original: NotebookNode, released: NotebookNode
) -> set[str]:
    """Those that the notebook declares, or that its released text or its modules mention."""
    declared = _declared(source, names, original.metadata.get(DECLARED, []))
    text = _text(released)
    scripts = sorted(name for name in declared | named(text, names) if name.endswith(".py"))
    run = "".join(f"\n{module_code(source.parent / name)}" for name in scripts)
    with_imports, modules = with_modules(text + run, source.parent, names)
    singled_out = named(with_imports, names)
    shown = groups(with_modules(_code(released) + run, source.parent, names)[0])

    # What only a solution or a hidden test reads stays behind when its folder goes out.
    secret_text, secret_modules = with_modules(_text(original), source.parent, names)
    secret_code = with_modules(_code(original), source.parent, names)[0]
    secret_files = named(secret_text, names) | secret_modules
    secret = in_groups(groups(secret_code) - shown, names, secret_files) | secret_files
    return declared | modules | singled_out | (in_groups(shown, names, singled_out) - secret)


def _declared(source: Path, names: Sequence[str], patterns: object) -> set[str]:
    if not (isinstance(patterns, list) and all(isinstance(each, str) for each in patterns)):
        raise CourseError(
            f'In the metadata of {source.name}, write "{DECLARED}" as a list of file names, '
            'such as ["notes.pdf", "data/*.csv"].'
        )
    declared: set[str] = set()
    for pattern in patterns:
        inside = f"{pattern.rstrip('/')}/"
        found = {name for name in names if name == pattern or name.startswith(inside)}
        if not (found := found or set(fnmatch.filter(names, pattern))):
            raise CourseError(
                f'{source.name} has {pattern!r} under "{DECLARED}" in its metadata, but there is '
                f"no such file in {source.parent}. Add the file, or remove the entry."
            )
        declared |= found
    return declared


def _text(notebook: NotebookNode) -> str:
    return "\n".join(cell.source for cell in notebook.cells)


def _code(notebook: NotebookNode) -> str:
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
