"""Print the book to one PDF, with the computer's own Chromium or Chrome."""

import io
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from course_tools.errors import CourseError
from course_tools.layout import Course
from course_tools.site.build import build_for_paper

BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
WRITE_PAGE_NUMBERS = """numbers => document.querySelectorAll("nav a").forEach(
    link => link.querySelector(".page-number").textContent = numbers[link.hash.slice(1)])"""


def find_browser() -> str | None:
    names = [os.environ["COURSE_BROWSER"]] if "COURSE_BROWSER" in os.environ else BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def require_printing() -> None:
    if not (find_spec("playwright") and find_spec("pypdf")):
        raise CourseError("Printing needs two more packages. Run `pip install playwright pypdf`.")
    if not find_browser():
        raise CourseError(
            "Printing needs Chromium or Chrome. Install one (`apt install chromium`), "
            "or set COURSE_BROWSER to the path of its program."
        )


def print_book(course: Course, data: str | None = None) -> Path:
    from playwright.sync_api import sync_playwright
    from pypdf import PdfReader

    document = build_for_paper(course, data)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=find_browser()).new_page()
        tab.goto(document.as_uri(), timeout=0)
        tab.evaluate("MathJax.startup.promise")
        # CSS cannot tell on which page a heading lands, so a first print finds out.
        draft = PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True)))
        numbers = {
            name.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
            for name, place in draft.named_destinations.items()
        }
        tab.evaluate(WRITE_PAGE_NUMBERS, numbers)
        pdf = course.site.parent / "book.pdf"
        tab.pdf(
            path=pdf, prefer_css_page_size=True, print_background=True, outline=True, tagged=True
        )
    return pdf
