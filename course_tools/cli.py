"""The `course` command."""

import sys

import typer

from course_tools.assignments.release import release_command
from course_tools.errors import CourseError
from course_tools.grading.commands import export, grade, sample
from course_tools.notebooks.commands import refresh
from course_tools.scaffold import init
from course_tools.site.commands import build, serve

app = typer.Typer(
    help="Build, publish and grade the course in the current folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (init, build, serve, refresh):
    app.command(rich_help_panel="The book")(command)
app.command("release", rich_help_panel="Assignments")(release_command)
for grading_command in (sample, grade, export):
    app.command(rich_help_panel="Assignments")(grading_command)


def main() -> None:
    # jsonschema would spend a second importing this, for a format that notebooks do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        app()
    except CourseError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"A file could not be read or written: {error}\nCheck that the disk has room and that "
            "you may write to the folder. Then run the command again."
        )
