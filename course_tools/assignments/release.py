"""The students' version of an assignment, for `course release`, the site and the grader alike."""

import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_tools.errors import CourseError
from course_tools.layout import Course
from course_tools.programs import add_scripts_to_path

if TYPE_CHECKING:
    from nbformat import NotebookNode

    from course_tools.assignments.preparation import Release

# For a course whose own settings lack this step.
_GUARD = "--GenerateAssignment.Exporter.default_preprocessors=course_tools.markers.RefuseLeaks"


def release_command(
    name: Annotated[str | None, typer.Argument(help="An assignment. Leave out for all.")] = None,
) -> None:
    """Write the students' version of an assignment, without solutions or hidden tests."""
    course = Course.here()
    for each in [name] if name else course.assignment_names():
        print(f"Wrote {release(course, each).relative_to(course.root)}")


def release(course: Course, name: str) -> Path:
    """Run `nbgrader generate_assignment`, which also enters the tasks in the gradebook."""
    notice = prepared(course.source_notebook(name)).notice  # refuses before anything is written
    add_scripts_to_path()
    run = subprocess.run(
        [sys.executable, "-m", "nbgrader", "generate_assignment", name, "--force", _GUARD],
        cwd=course.assignments,
        capture_output=True,
        text=True,
    )
    if run.returncode:
        if "Cannot add or remove cells" in run.stderr:
            raise CourseError(
                f"Cells were added to {name}, removed or renamed after it was graded, and nbgrader "
                f"ties marks to cells. After a mere rehearsal, run `course grade {name}` and then "
                "release again. After a real class, restore the cells and their ids."
            )
        reasons = [line for line in run.stderr.splitlines() if "Error: " in line]
        raise CourseError(
            f"nbgrader could not release {name}: {(reasons or [run.stderr])[-1]}\n"
            f"If that is about a file, check that {course.assignments} is writable and has room."
        )
    if notice:
        print(notice)
    return course.assignments / "release" / name / f"{name}.ipynb"


def prepared(source: Path) -> "Release":
    """The notebook and the files that `release` hands out. This changes no file or gradebook."""
    from course_tools.assignments.preparation import prepare  # nbgrader takes a second to import

    return prepare(source, source.absolute().parents[2])


def without_secrets(source: Path) -> "NotebookNode":
    return prepared(source).notebook


def student_version(course: Course, name: str) -> "NotebookNode":
    return without_secrets(course.source_notebook(name))
