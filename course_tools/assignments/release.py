"""Make the students' version of an assignment."""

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


def release_command(
    name: Annotated[str | None, typer.Argument(help="An assignment. Leave out for all.")] = None,
) -> None:
    """Write the students' version of an assignment, without solutions or hidden tests."""
    course = Course.here()
    for each in [name] if name else course.assignment_names():
        print(f"Wrote {release(course, each).relative_to(course.root)}")


def release(course: Course, name: str) -> Path:
    """Run `nbgrader generate_assignment`, which also enters the tasks in the gradebook."""
    student_version(course, name)  # refuses whatever could leak, before anything is written
    add_scripts_to_path()
    run = subprocess.run(
        [sys.executable, "-m", "nbgrader", "generate_assignment", name, "--force"],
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
        raise CourseError(f"nbgrader could not release {name}.\n{(reasons or [run.stderr])[-1]}")
    return course.assignments / "release" / name / f"{name}.ipynb"


def student_version(course: Course, name: str) -> "NotebookNode":
    """The notebook that `release` would write. This changes no file and no gradebook."""
    return without_secrets(course.source_notebook(name))


def without_secrets(source: Path) -> "NotebookNode":
    """Read a source notebook, and take out its solutions, hidden tests and outputs."""
    from nbgrader import preprocessors
    from nbgrader.nbgraderformat import (
        MetadataValidator,
        SchemaTooNewError,
        SchemaTooOldError,
        ValidationError,
    )

    from course_tools.markers import read_checked

    notebook = read_checked(source)
    try:
        MetadataValidator().validate_nb(notebook)
    except (ValidationError, SchemaTooOldError, SchemaTooNewError) as error:
        reason = str(error).splitlines()[0]
        raise CourseError(f"{source.name} has faulty nbgrader metadata: {reason}") from error
    for step in (
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
        preprocessors.ComputeChecksums,
    ):
        notebook, _ = step().preprocess(notebook, {})
    return notebook
