"""What `_toc.yml` publishes. The site and the kit hold this and nothing else."""

from dataclasses import dataclass, field
from pathlib import Path

import yaml
from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml

from course_tools.assignments.leaks import holds_secrets
from course_tools.assignments.preparation import Release, course_regions, prepare
from course_tools.assignments.regions import Regions
from course_tools.errors import CourseError
from course_tools.layout import Course

PAGE_SUFFIXES = (".ipynb", ".md")


@dataclass(frozen=True)
class Page:
    name: str  # as in _toc.yml, without a suffix
    path: Path
    release: Release | None = field(default=None, compare=False, repr=False)

    @property
    def is_assignment(self) -> bool:
        return self.release is not None

    @property
    def runs(self) -> bool:
        return self.path.suffix == ".ipynb" and not self.is_assignment

    @property
    def is_in_kit(self) -> bool:
        """Markdown with Sphinx directives in it is for the site alone."""
        return self.path.suffix == ".ipynb" or "```{" not in self.path.read_text("utf-8")

    @property
    def kit_path(self) -> str:
        """Where a student finds it. Links between pages are written for these places."""
        return (
            f"assignments/{self.path.name}" if self.is_assignment else self.name + self.path.suffix
        )


def published_pages(course: Course) -> list[Page]:
    """The pages in `_toc.yml`. Listed assignments get their students' version written first."""
    try:
        contents = parse_toc_yaml(course.root / "_toc.yml")
    except (MalformedError, yaml.YAMLError) as error:
        raise CourseError(f"_toc.yml is not a table of contents: {error}") from error
    if contents.globs():
        raise CourseError("_toc.yml has a `glob`, which could publish anything. List each file.")
    names = list(contents)
    for suffix in PAGE_SUFFIXES:
        names = [name.removesuffix(suffix) for name in names]
    regions = course_regions(course.assignments)
    return [
        _assignment_page(course, name) if course.is_private(name) else _page(course, name, regions)
        for name in names
    ]


def _page(course: Course, name: str, regions: Regions) -> Page:
    for suffix in PAGE_SUFFIXES:
        path = course.root / (name + suffix)
        if path.is_file():
            if holds_secrets(path.read_bytes(), regions):
                raise CourseError(
                    f"{name}{suffix} holds an assignment's solutions or hidden tests, so it cannot "
                    "be published. Take it out of _toc.yml."
                )
            return Page(name, path)
    raise CourseError(f"_toc.yml lists {name}, but there is no {name}.ipynb or {name}.md.")


def _assignment_page(course: Course, name: str) -> Page:
    assignment = Path(name).name
    released = f"assignments/release/{assignment}/{assignment}"
    if name != released:
        raise CourseError(
            f"_toc.yml lists {name}, which could publish solutions or students' work. "
            f"List the students' version instead: {released}"
        )
    release = prepare(course.source_notebook(assignment), course.assignments)
    path = course.root / f"{released}.ipynb"
    release.write(path.parent)
    return Page(name, path, release)
