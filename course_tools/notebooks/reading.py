"""Read one of the course's own notebooks."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_tools.errors import CourseError


def read_notebook(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, as_version=4)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from error
