"""The student kit: one zip with the book's notebooks, the published assignments and the library."""

import time
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from course_tools.assignments.leaks import holds_secrets
from course_tools.assignments.mentions import named, with_modules
from course_tools.assignments.preparation import course_regions
from course_tools.errors import CourseError
from course_tools.layout import Course, files_under
from course_tools.notebooks.reading import read_notebook
from course_tools.site.contents import Page
from course_tools.site.outputs import LIBRARY, files_beside_pages

KIT_NAME = "student-kit.zip"
SET_UP = Path(__file__).parent / "kit_files"


def kit_files(course: Course, pages: Sequence[Page]) -> dict[Path, bytes]:
    """Each file of the kit other than its pages. What is left out is named."""
    copies = {
        Path(path.name): path for path in [*files_under(SET_UP), *course.root.glob("LICENSE*")]
    }
    copies |= {path.relative_to(LIBRARY.parent): path for path in files_under(LIBRARY)}
    copies |= {path.relative_to(course.root): path for path in _chapter_files(course, pages)}
    return {name: path.read_bytes() for name, path in copies.items()} | _assignment_files(pages)


def write_kit(pages: Mapping[Page, str], files: Mapping[Path, bytes], destination: Path) -> None:
    texts = {Path(page.kit_path): text.encode() for page, text in pages.items() if page.is_in_kit}
    with zipfile.ZipFile(destination, "w") as kit:
        for name, content in {**files, **texts}.items():
            entry = zipfile.ZipInfo(name.as_posix(), time.localtime()[:6])
            entry.external_attr = 0o100644 << 16  # a plain file that anyone may read
            kit.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _assignment_files(pages: Sequence[Page]) -> dict[Path, bytes]:
    owners: dict[str, str] = {}
    files: dict[Path, bytes] = {}
    for release in filter(None, (page.release for page in pages)):
        if release.notice:
            print(release.notice)
        for name, content in release.files.items():
            first = owners.setdefault(name, release.name)
            if files.setdefault(Path("assignments", name), content) != content:
                raise CourseError(
                    f"{first} and {release.name} hand out different files called {name}, and the "
                    "kit has one folder for all assignments. Rename one."
                )
    return files


def _chapter_files(course: Course, pages: Sequence[Page]) -> list[Path]:
    """`book/files/`, and each module `NAME.py` that a published page uses, with any `NAME.*`.

    Other files stay behind even if a page reads them: they may be a roster or private photographs.
    """
    book = course.root / "book"
    beside = {path.relative_to(book).as_posix(): path for path in files_beside_pages(course)}
    scripts = [name for name in beside if name.endswith(".py")]
    text = "\n".join(_text(page.path) for page in pages if not page.is_assignment)
    modules = with_modules(text, book, scripts)[1] | named(text, scripts)
    stems = {beside[name].with_suffix("") for name in modules}
    regions = course_regions(course.assignments)
    shared, strays = [], set()
    for name, path in beside.items():
        if not (name.startswith("files/") or path.with_suffix("") in stems):
            strays.add(f"book/{name.partition('/')[0]}")
        elif course.is_private(f"book/{name}") or holds_secrets(path.read_bytes(), regions):
            raise CourseError(
                f"{path} holds solutions or hidden tests, leads into assignments/ or is a zip of "
                "notebooks, and would be in the student kit. Move it out of book/."
            )
        else:
            shared.append(path)
    if strays:
        print(
            f"Left out of the student kit: {', '.join(sorted(strays))}. "
            "Put what students need in book/files/."
        )
    return shared


def _text(path: Path) -> str:
    if path.suffix == ".md":
        return path.read_text("utf-8")
    return "\n".join(cell.source for cell in read_notebook(path).cells)
