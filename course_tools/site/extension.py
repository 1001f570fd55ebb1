"""The Sphinx extension named in `_config.yml`. Every build of the site goes through it."""

import hashlib
import re
import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

import course_lib
from course_lib.datasets import DataError
from course_tools.errors import CourseError
from course_tools.layout import Course
from course_tools.site import conventions
from course_tools.site.contents import Page, published_pages
from course_tools.site.figure_markup import FRAMES_FOLDER
from course_tools.site.kit import KIT_NAME, kit_files, write_kit
from course_tools.site.pages import Rendering, render

STATIC = Path(__file__).parent / "static"
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


class SiteBuild:
    """One build, as Sphinx's events unfold it."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.pages: list[Page] = []
        self.kit_files: dict[Path, bytes] = {}
        self.rendering = Rendering()

    def prepare(self, app: Sphinx, config: Config) -> None:
        config.html_static_path.append(str(STATIC))
        try:
            self.pages = published_pages(self.course)
            self.kit_files = kit_files(self.course, self.pages)
            self.rendering = render(self.course, self.pages, _chosen_data())
        except CourseError as error:
            raise SystemExit(f"\n{error}") from None  # Sphinx would bury the message in a traceback
        _remove_last_build(Path(app.outdir))

    def changed_pages(self, app: Sphinx, env: BuildEnvironment, *known: set[str]) -> list[str]:
        return [
            name
            for name, text in self.rendering.texts.items()
            if env.metadata.get(name, {}).get("course_digest") != _digest(text)
        ]

    def supply_text(self, app: Sphinx, name: str, source: list[str]) -> None:
        source[0] = self.rendering.texts[name]
        app.env.metadata[name]["course_digest"] = _digest(source[0])

    def pages_to_write(self, app: Sphinx, env: BuildEnvironment) -> set[str]:
        # A link to any file at all, a picture or an `include` makes Sphinx copy it into the site.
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
        return env.found_docs  # all of them, as any may link to a changed glossary

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error or app.builder.format != "html":
            return
        site = Path(app.outdir)
        shutil.copy(
            str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)), site / "_static"
        )
        (site / FRAMES_FOLDER).mkdir(exist_ok=True)
        for name, picture in self.rendering.frames.items():
            (site / FRAMES_FOLDER / name).write_bytes(picture)
        for page, text in self.rendering.downloads.items():
            path = site / "_sources" / (page.name + page.path.suffix)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        write_kit(self.rendering.downloads, self.kit_files, site / KIT_NAME)


def _remove_last_build(output: Path) -> None:
    """Sphinx never removes a file, so a withdrawn page, picture or word would stay published."""
    if output.parent.name != "_build":  # any other folder may hold things that are not ours
        return
    for path in output.glob("[!.]*"):  # .git, .nojekyll and CNAME are for the host
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name != "CNAME":
            path.unlink()


def _copy_no_sources(app: Sphinx) -> None:
    """Sphinx would publish each notebook as it was saved. `finish` writes the downloads."""
    vars(app.builder)["copysource"] = False


def _fail_on_warnings(app: Sphinx, error: Exception | None) -> None:
    """Unlike Sphinx's own switch, this lists every warning, and no traceback hides them."""
    if app._warncount and not error:
        # Otherwise the next build would skip these pages, and pass.
        Path(app.doctreedir, ENV_PICKLE_FILENAME).unlink(missing_ok=True)
        raise SystemExit("\nWarnings count as errors. Mend those above, and build again.")


def _chosen_data() -> course_lib.Dataset:
    try:
        return course_lib.load()
    except DataError as error:
        raise CourseError(str(error)) from error


def _digest(text: str) -> str:
    """Sphinx stores a page as `conventions` styled it, so a change to either must count."""
    return hashlib.sha256(text.encode() + Path(conventions.__file__).read_bytes()).hexdigest()


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always adds Thebe's scripts, which raise an error on every page."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes}".lower()
    ]


def _mend_labels(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if "body" in context:
        # MyST-NB gives "Show the code" a second, spoken name, which defeats voice control.
        body = context["body"].replace(' aria-label="Toggle hidden content"', "")
        # A choice that is only a formula would have no name at all.
        name = '<span class="visually-hidden">Choice:</span>'
        context["body"] = re.sub(r'<details class="choice \w+"><summary>', rf"\g<0>{name}", body)


def setup(app: Sphinx) -> dict[str, Any]:
    build = SiteBuild(Course(Path(app.srcdir)))
    app.connect("config-inited", build.prepare)
    app.connect("builder-inited", _copy_no_sources)
    app.connect("env-get-outdated", build.changed_pages)
    app.connect("source-read", build.supply_text)
    app.connect("doctree-read", conventions.style_page, priority=100)  # before contents are listed
    app.connect("env-updated", build.pages_to_write)
    app.connect("doctree-resolved", conventions.link_terms)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("html-page-context", _mend_labels)
    app.connect("build-finished", build.finish)
    app.connect("build-finished", _fail_on_warnings, priority=900)
    app.add_css_file("course.css", priority=900)
    app.add_js_file("explore.js", loading_method="defer")
    return {"parallel_read_safe": True}
