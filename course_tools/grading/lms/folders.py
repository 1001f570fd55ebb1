"""Work that came from no LMS: a file or a folder for each student, named by their id."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePosixPath

from course_tools.grading.lms.common import Claim
from course_tools.grading.record.entries import Entry

FOLDERS = "folders"
# What a browser, a file manager or Jupyter adds to the name of a second copy.
COPY_MARK = r"(?: ?\(\d+\)| copy(?: \d+)?| - copy|-copy\d+)"
HANDED_IN_ALONE = {".ipynb", ".zip", ".pdf", ".py", ".html", ".docx"}


def claims(
    entries: Sequence[Entry],
    assignment: str,
    other_assignments: Collection[str],
    is_student: Callable[[str], bool],
) -> list[Claim]:
    """One claim for each file, except those in nbgrader's folders for other assignments."""
    depth = _wrapper_depth(entries, assignment, other_assignments, is_student)
    found = []
    for entry in entries:
        parts = entry.parts[min(depth, len(entry.parts) - 1) :]
        if len(parts) == 1:
            owner = re.sub(f"{COPY_MARK}$", "", _stem(parts[0]), flags=re.IGNORECASE)
            found.append(Claim(entry, owner, parts[0], loose=True))
        elif len(parts) == 2 or parts[1] not in other_assignments:
            found.append(Claim(entry, parts[0], parts[-1]))
    return found


def names_a_student(claim: Claim, assignment: str) -> bool:
    """A name such as README.txt, or the assignment's own, is no evidence of a student."""
    is_work = claim.entry.suffix in HANDED_IN_ALONE or claim.entry.may_be_notebook
    return not claim.loose or (is_work and not _is_named_for(assignment, claim.owner))


def _wrapper_depth(
    entries: Sequence[Entry],
    assignment: str,
    others: Collection[str],
    is_student: Callable[[str], bool],
) -> int:
    """How many folders enclose the whole class, as when a folder was zipped from outside."""
    paths = [entry.parts for entry in entries if entry.suffix in (".ipynb", ".zip")]
    depth = 0
    while paths and all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
        folder, paths = paths[0][0], [path[1:] for path in paths]
        inside = {_stem(path[0]) for path in paths}
        one_students_work = all(
            name in others or _is_named_for(assignment, name) for name in inside
        ) or (len(paths) == len(paths[0]) == 1 and not any(map(is_student, inside)))
        if is_student(folder) or (one_students_work and folder != assignment):
            break
        depth += 1
    return depth


def _stem(file_name: str) -> str:
    return PurePosixPath(re.sub(r"(?<=\.ipynb)\.\w+$", "", file_name)).stem


def _is_named_for(assignment: str, stem: str) -> bool:
    pattern = rf"{re.escape(assignment)}(?:{COPY_MARK}|-\d+)*"
    return bool(re.fullmatch(pattern, stem, flags=re.IGNORECASE))
