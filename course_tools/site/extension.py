"""The Sphinx extension named in `_config.yml`. Every build of the book goes through it."""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from course_lib.datasets import DataError
from course_tools.errors import CourseError
from course_tools.layout import Course
from course_tools.site import conventions, sections
from course_tools.site.build import PRINTING_TO
from course_tools.site.steps import PaperBuild, SiteBuild
from course_tools.site.strictness import WarningWatch

STATIC = Path(__file__).parent / "static"


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("course-section", sections.SectionDirective)
    app.connect("config-inited", _start_build)
    app.connect("builder-inited", _copy_no_sources)
    # These two come before Sphinx lists the page's sections, which must leave out the solutions.
    app.connect("doctree-read", sections.apply_notes, priority=100)
    app.connect("doctree-read", conventions.style_page, priority=100)
    app.connect("doctree-resolved", conventions.link_terms)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("html-page-context", _drop_second_name)
    app.connect("build-finished", WarningWatch().fail_if_warned, priority=900)
    app.add_css_file("course.css", priority=900)
    app.add_js_file("explore.js", loading_method="defer")
    return {"parallel_read_safe": True}


def _start_build(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(STATIC))
    course, document = Course(Path(app.srcdir)), os.environ.get(PRINTING_TO)
    try:
        build = PaperBuild(course, Path(document)) if document else SiteBuild(course)
        build.prepare(app)
    except (CourseError, DataError) as error:
        raise SystemExit(f"\n{error}") from None  # Sphinx would bury the message in a traceback

    def finish(app: Sphinx, error: Exception | None) -> None:
        if not error and app.builder.format == "html":
            build.finish(app)

    def succeed(app: Sphinx, error: Exception | None) -> None:
        if not error:
            build.succeeded(app)

    app.connect("env-get-outdated", build.changed_pages)
    app.connect("source-read", build.supply_text)
    app.connect("env-updated", build.refuse_private_files)
    app.connect("env-updated", build.pages_to_write)
    app.connect("html-page-context", build.page_written, priority=900)
    app.connect("build-finished", finish)
    app.connect("build-finished", succeed, priority=999)  # after the check for warnings


def _copy_no_sources(app: Sphinx) -> None:
    """Sphinx would publish each notebook as it was saved. The build writes its own downloads."""
    vars(app.builder)["copysource"] = False


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always adds Thebe's scripts, which raise an error on every page."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes}".lower()
    ]


def _drop_second_name(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """MyST-NB gives "Show the code" another, spoken name, which defeats voice control."""
    if "body" in context:
        context["body"] = context["body"].replace(' aria-label="Toggle hidden content"', "")
