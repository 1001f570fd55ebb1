"""Links between pages are written for JupyterLab. Point them at where the pages end up."""

import posixpath
import re
from collections.abc import Callable, Sequence
from urllib.parse import quote, unquote

from course_tools.chapters.markdown import Prose
from course_tools.chapters.model import Section
from course_tools.layout import Course
from course_tools.site.contents import PAGE_SUFFIXES, Page
from course_tools.site.pages import ParsedPage


class Links:
    """Rewrites the links in one page's prose, given all the pages that are published."""

    def __init__(self, course: Course, pages: Sequence[ParsedPage]) -> None:
        self.course = course
        self.on_site = {each.page.kit_path: each for each in pages}
        self.in_kit = {path: each for path, each in self.on_site.items() if each.page.is_in_kit}
        self.assignments = {f"assignments/{name}.ipynb" for name in course.assignment_names()}
        self.labels = {
            section: f"course-heading-{page_number}-{number}"
            for page_number, each in enumerate(pages)
            for number, section in enumerate(each.chapter.sections)
        }

    def label(self, section: Section) -> str:
        """The name by which Sphinx knows a section. It is in no address."""
        return self.labels[section]

    def for_site(self, prose: Prose, page: Page) -> str:
        def address(target: ParsedPage, fragment: str) -> str:
            if fragment and (section := target.chapter.section_at(fragment)):
                return f"#{self.label(section)}"
            # MyST resolves what is left, such as `#second-of-this-name-1`, or reports a dead link.
            name = re.sub(r"[^\w-]", "", unquote(fragment).lower())
            return f"/{quote(target.page.name)}{target.page.path.suffix}{name and '#'}{name}"

        return self._relink(prose, page, self.on_site, address)

    def for_kit(self, prose: Prose, page: Page) -> str:
        def address(target: ParsedPage, fragment: str) -> str:
            path = posixpath.relpath(target.page.kit_path, posixpath.dirname(page.kit_path))
            return f"{quote(path)}{fragment and '#'}{fragment}"

        return self._relink(prose, page, self.in_kit, address)

    def _relink(
        self,
        prose: Prose,
        page: Page,
        targets: dict[str, ParsedPage],
        address: Callable[[ParsedPage, str], str],
    ) -> str:
        """Links to pages that are held back become plain text; mistyped ones stay broken."""

        def new_address(old: str) -> str | None:
            file, _, fragment = old.partition("#")
            if ":" in file or not (file.endswith(PAGE_SUFFIXES) if file else fragment):
                return old
            beside = posixpath.join(posixpath.dirname(page.kit_path), unquote(file))
            path = posixpath.normpath(beside) if file else page.kit_path
            if path in targets:
                return address(targets[path], fragment)
            return None if path in self.assignments or (self.course.root / path).is_file() else old

        return prose.relinked(new_address)
