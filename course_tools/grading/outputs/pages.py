"""Renders the HTML templates. Everything put into them is escaped or sanitized."""

import re

import jinja2
from markupsafe import Markup, escape

from course_tools.grading.tables import points
from course_tools.grading.typeset import typeset


def without_points(heading: str) -> str:
    """A task's heading without its "(2 points)", for where the points stand beside it."""
    return re.sub(r"\s*\([\d.]+ points?\)$", "", heading)


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("course_tools.grading.outputs"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"points": points, "without_points": without_points, "with_code": _with_code}
_TEMPLATES.filters["typeset"] = lambda markdown: Markup(typeset(markdown))


def render(template: str, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(context)
