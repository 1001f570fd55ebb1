"""Run Jupyter Book."""

import os
import subprocess
import sys
from pathlib import Path

from course_tools.errors import CourseError
from course_tools.layout import Course

PRINTING_TO = "COURSE_PRINTING_TO"  # tells the extension to write the book for paper, to this file

# Sphinx makes millions of objects that last until it ends. At Python's usual threshold, a quarter
# of a rebuild goes on searching them for garbage; `freeze` spares the last search, at exit.
JUPYTER_BOOK = """
import atexit, gc
gc.set_threshold(1_000_000)
atexit.register(gc.freeze)
from jupyter_book.cli.main import main
main()
"""


def build_site(course: Course, data: str | None = None) -> None:
    """Bring the site up to date, exactly as `jupyter-book build .` would."""
    if _jupyter_book(course, data, [], {}, stdout=None):
        raise CourseError("The site was not built. The reason is above.")


def build_for_paper(course: Course, data: str | None = None) -> Path:
    """Write the whole book as one HTML file, from the outputs that the site's build has stored."""
    folder = course.site.parent / "paper"
    document = folder / "book.html"
    options, environment = ["--path-output", str(folder)], {PRINTING_TO: str(document)}
    if _jupyter_book(course, data, options, environment, stdout=subprocess.DEVNULL):
        raise CourseError("The book was not printed. The reason is above.")
    return document


def _jupyter_book(
    course: Course,
    data: str | None,
    options: list[str],
    environment: dict[str, str],
    stdout: int | None,
) -> int:
    command = [sys.executable, "-c", JUPYTER_BOOK, "build", str(course.root), "-q", *options]
    environment = os.environ | environment | ({"COURSE_DATA": data} if data else {})
    return subprocess.run(command, env=environment, stdout=stdout).returncode
