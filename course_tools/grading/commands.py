"""`course grade`, `course export` and `course sample`."""

import shlex
import zipfile
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from typer import Argument, Option

from course_tools.errors import CourseError
from course_tools.grading.record.student import MADE_UP
from course_tools.grading.record.workspace import Workspace
from course_tools.layout import Course

Name = Annotated[str, Argument(help="The assignment, such as knn.")]


def grade(
    name: Name,
    source: Annotated[
        Path | None,
        Argument(
            metavar="[ZIP_OR_FOLDER]",
            help="A Canvas or Moodle download, a folder or zip of notebooks, or one notebook. "
            "Leave out to grade what is in assignments/submitted.",
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        Option(metavar="FILE", help="A class list, Canvas's grade export or Moodle's worksheet."),
    ] = None,
    student: Annotated[
        str | None, Option(metavar="ID", help="Grade only this student, whose files these are.")
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="The zone of the roster's times: Europe/Paris.")
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, max=256, help="How many to grade at once. One a core if unset.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
    ] = None,
    no_sandbox: Annotated[
        bool, Option("--no-sandbox", help="Run the students' code as you, with all your access.")
    ] = False,
) -> None:
    """Grade a class: the gradebook, grades.csv, feedback for each student and a report."""
    from course_tools.grading.pipeline import Request, grade_class

    try:
        zone = ZoneInfo(timezone) if timezone else None
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise CourseError(f"{timezone!r} is not a time zone such as Europe/Paris.") from error
    request = Request(source, roster, student, zone, jobs, scheduler, isolated=not no_sandbox)
    grade_class(Workspace(Course.here(), name), request)


def export(
    name: Name,
    auto_only: Annotated[
        bool, Option("--auto-only", help="Upload the automatic points, without written answers.")
    ] = False,
    column: Annotated[
        str | None,
        Option(metavar="TITLE", help="The assignment's title in Canvas, if that is another."),
    ] = None,
) -> None:
    """Write the results again, after marking by hand or granting an extension."""
    from course_tools.grading.pipeline import export_class

    export_class(Workspace(Course.here(), name), auto_only, column)


def sample(
    name: Name,
    out: Annotated[Path, Argument(metavar="OUT.zip", dir_okay=False, help="The zip to write.")],
    students: Annotated[int, Option(min=1, max=10_000, help="The size of the class.")] = 30,
) -> None:
    """Make up a class to rehearse on, packed as Canvas would."""
    from course_tools.grading.rehearsal.sample_class import write_sample

    if out.exists() and not _is_sample(out):
        raise CourseError(f"{out} exists, and is not a made-up class. Choose another name.")
    write_sample(Course.here(), name, out, students)
    command = shlex.join(["course", "grade", name, str(out)])
    print(f"Wrote {students} made-up students. Now try `{command}`.")
    print("Their answers include the solutions: keep the file private.")


def _is_sample(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return all(name.startswith(MADE_UP) for name in archive.namelist())
