"""Where things are in a course folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course_tools.errors import CourseError


@dataclass(frozen=True)
class Course:
    """A folder that holds `_config.yml`, `book/` and `assignments/`."""

    root: Path
    nbgrader_folder: str = "assignments"

    @classmethod
    def here(cls) -> "Course":
        """The course that the current folder is in."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / "_config.yml").is_file() and (folder / "_toc.yml").is_file():
                return cls(folder)
        raise CourseError(
            f"{Path.cwd()} is not in a course: it has no _config.yml and _toc.yml. "
            "Change to the course's folder, or make one with `course init FOLDER`."
        )

    @property
    def assignments(self) -> Path:
        """nbgrader's course directory."""
        return self.root / self.nbgrader_folder

    @property
    def site(self) -> Path:
        return self.root / "_build" / "html"

    def is_private(self, path: str) -> bool:
        """Whether a path from the course's folder leads to where solutions and grades are."""
        return any(
            Path(normalize(self.root / path)).is_relative_to(normalize(self.assignments))
            for normalize in (os.path.abspath, os.path.realpath)  # either end may be a link
        )

    def assignment_names(self) -> list[str]:
        notebooks = self.assignments.glob("source/*/*.ipynb")
        return sorted(path.stem for path in notebooks if path.stem == path.parent.name)

    def source_notebook(self, name: str) -> Path:
        """The instructor's version of an assignment, solutions included."""
        names = self.assignment_names()
        if name not in names:
            raise CourseError(
                f"There is no assignment called {name!r}. This course has: {', '.join(names)}."
            )
        return self.assignments / "source" / name / f"{name}.ipynb"


def files_under(folder: Path, pattern: str = "**/*") -> Iterator[Path]:
    """Files in a fixed order, without what Python, editors and the system leave behind."""
    for path in sorted(folder.glob(pattern)):
        parts = path.relative_to(folder).parts
        is_litter = path.name.endswith("~") or any(
            p.startswith((".", "__pycache__")) for p in parts
        )
        if path.is_file() and not is_litter:
            yield path
