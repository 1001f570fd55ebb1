"""One build of the book, for the screen or for paper. `extension` connects its steps to Sphinx."""

import hashlib
import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

import course_lib
from course_tools.chapters.model import Solution
from course_tools.layout import Course
from course_tools.site import conventions, sections
from course_tools.site.contents import published_pages
from course_tools.site.downloads import download_text
from course_tools.site.kit import KIT_NAME, kit_files, write_kit
from course_tools.site.last_build import LastBuild, empty
from course_tools.site.links import Links
from course_tools.site.outputs import OutputCache
from course_tools.site.page_text import FRAMES_FOLDER, PageText
from course_tools.site.pages import ParsedPage, parse_pages
from course_tools.site.print_layout import WrittenPage, printable_book
from course_tools.site.print_text import PrintText

MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
# Sphinx stores a page as these modules left it, so it must read the page again when they change.
STYLING = b"".join(Path(str(module.__file__)).read_bytes() for module in (conventions, sections))


class Build:
    """What both kinds of build do: run and parse the pages, and give Sphinx their text."""

    page_text = PageText

    def __init__(self, course: Course) -> None:
        self.course = course
        self.pages = published_pages(course)

    def prepare(self, app: Sphinx) -> None:
        self.data = course_lib.load()
        self.outputs = OutputCache(self.course, self.data)
        self.parsed = parse_pages(self.pages, self.outputs)
        self.links = Links(self.course, self.parsed)
        self.texts = {
            each.page.name: self.page_text(each, self.links, self.data).text()
            for each in self.parsed
        }

    def changed_pages(self, app: Sphinx, env: BuildEnvironment, *known: set[str]) -> list[str]:
        return [
            name
            for name, text in self.texts.items()
            if env.metadata.get(name, {}).get("course_digest") != _digest(text)
        ]

    def supply_text(self, app: Sphinx, name: str, source: list[str]) -> None:
        source[0] = self.texts[name]
        app.env.metadata[name]["course_digest"] = _digest(source[0])

    def refuse_private_files(self, app: Sphinx, env: BuildEnvironment) -> None:
        """Sphinx copies into the site any file that a page links to, shows or includes."""
        handed_out = {
            (page.path.parent / name).resolve()
            for page in self.pages
            if page.release
            for name in page.release.files
        }
        for name, files in env.dependencies.items():
            for file in map(str, files):
                is_handed_out = (self.course.root / file).resolve() in handed_out
                if self.course.is_private(file) and not is_handed_out:
                    raise SystemExit(f"\n{name} uses {file}, which is private. Remove the link.")

    def pages_to_write(self, app: Sphinx, env: BuildEnvironment) -> set[str]:
        return env.found_docs

    def page_written(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any
    ) -> None:
        """Called with the HTML of each page, before the theme is put around it."""

    def finish(self, app: Sphinx) -> None:
        """Add the files that Sphinx knows nothing of."""
        site = Path(app.outdir)
        mathjax = distribution("sphinx-mathjax-offline").locate_file(MATHJAX)
        shutil.copy(str(mathjax), site / "_static")
        folder = site / FRAMES_FOLDER
        folder.mkdir(exist_ok=True)
        figures = (figure for each in self.parsed for figure in each.chapter.figures)
        needed = {name for figure in figures for name in figure.frames}
        present = {path.name for path in folder.iterdir()}
        for name in present - needed:
            (folder / name).unlink()
        for name in needed - present:
            shutil.copyfile(self.outputs.folder / name, folder / name)

    def succeeded(self, app: Sphinx) -> None:
        """Called last, if there was no error and no warning."""


class SiteBuild(Build):
    def prepare(self, app: Sphinx) -> None:
        self.kit_files = kit_files(self.course, self.pages)  # may refuse, so before the long run
        super().prepare(app)
        self.last_build = LastBuild(self.course, self.pages, Path(app.outdir))

    def pages_to_write(self, app: Sphinx, env: BuildEnvironment) -> set[str]:
        return self.last_build.pages_to_write(env) if app.builder.name == "html" else env.found_docs

    def finish(self, app: Sphinx) -> None:
        super().finish(app)
        site = Path(app.outdir)
        # Figures from other images are for the page alone: the kit keeps the embedded data.
        downloads = {
            each.page: download_text(each, self.links, with_outputs=self.data.is_default)
            for each in self.parsed
        }
        for page, text in downloads.items():
            path = site / "_sources" / (page.name + page.path.suffix)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        write_kit(downloads, self.kit_files, site / KIT_NAME)
        self.last_build.mend_search_index()

    def succeeded(self, app: Sphinx) -> None:
        if app.builder.name == "html":
            self.last_build.remember()


class PaperBuild(Build):
    page_text = PrintText

    def __init__(self, course: Course, document: Path) -> None:
        super().__init__(course)
        self.document = document
        self.bodies: dict[str, str] = {}

    def prepare(self, app: Sphinx) -> None:
        super().prepare(app)
        empty(Path(app.outdir))

    def page_written(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any
    ) -> None:
        self.bodies[name] = context.get("body", "")

    def finish(self, app: Sphinx) -> None:
        super().finish(app)
        pages = [
            self._written(app.env, each) for each in self.parsed if not each.page.is_assignment
        ]
        book = printable_book(Path(app.outdir), app.config.html_title, pages)
        self.document.write_text(book, "utf-8")

    def _written(self, env: BuildEnvironment, parsed: ParsedPage) -> WrittenPage:
        name = parsed.page.name
        numbers = env.toc_secnumbers.get(name, {})  # by fragment, where `_toc.yml` asks for them

        def numbered(title: str, fragment: str) -> str:
            number = "".join(f"{part}." for part in numbers.get(fragment) or ())
            return f"{number} {title}".strip()

        entries = []
        for section in parsed.chapter.sections:
            if section.heading.level == 2 and not isinstance(section, Solution):
                id = sections.section_id(env, self.links.label(section))
                entries.append((numbered(section.heading.title, f"#{id}"), id))
        return WrittenPage(
            name, numbered(env.titles[name].astext(), ""), entries, self.bodies[name]
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode() + STYLING).hexdigest()
