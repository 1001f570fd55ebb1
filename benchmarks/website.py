"""The site's budgets: build times, page weight, slider delay, and each chapter's time and memory.

Run `python benchmarks/website.py` on an idle machine. It works on a copy of the course.
`python benchmarks/website.py builds` stops after the build times.
"""

import gzip
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from playwright.sync_api import Browser, Locator, Response, sync_playwright
from timing import best_time, duration, hardware, print_table

from course_lib import load
from course_lib._support.site_outputs import BUILDING_SITE, FIGURE_TYPE
from course_tools.layout import Course
from course_tools.notebooks.execution import run_notebook
from course_tools.site.contents import published_pages
from course_tools.site.outputs import OutputCache
from course_tools.site.pdf import find_browser
from tests.site.jupyterlab import open_notebook, run_all, running_lab
from tests.support import COURSE, new_course, serving

PRESSES = 4
EXPLORE_EDITED = """
def explore_edited(draw, **options):
    import functools

    @functools.wraps(draw)
    def edited(**arguments):
        return draw(**arguments).text(0, 0, ".").figure

    explore(edited, **options)
"""
PEAK_MEMORY = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
# From the key event's own time stamp until a frame has been painted with the new picture loaded.
TIME_NEXT_KEY = """picture => {
    window.delay = new Promise(done => addEventListener("keydown", key => {
        picture.addEventListener("load", () => requestAnimationFrame(() => setTimeout(
            () => done(performance.now() - key.timeStamp))), { once: true });
        setTimeout(() => done(null), 1500);
    }, { once: true, capture: true }));
}"""


def build(course: Path) -> str:
    start = time.perf_counter()
    subprocess.run([*COURSE, "build"], cwd=course, check=True, stdout=subprocess.DEVNULL)
    return duration(time.perf_counter() - start)


def edit_prose(chapter: Path) -> None:
    notebook = nbformat.read(chapter, as_version=4)
    notebook.cells[0].source += "\n\nOne more sentence."
    nbformat.write(notebook, chapter)


def edit_largest_figure(chapter: Path, executed: NotebookNode) -> None:
    """Change every picture of the figure that has the most frames."""

    def frames(index: int) -> int:
        contents = (each.get("data", {}) for each in executed.cells[index].get("outputs", []))
        return sum(len(each[FIGURE_TYPE]["frames"]) for each in contents if FIGURE_TYPE in each)

    notebook = nbformat.read(chapter, as_version=4)
    cell = notebook.cells[max(range(len(notebook.cells)), key=frames)]
    cell.source = EXPLORE_EDITED + cell.source.replace("explore(", "explore_edited(")
    nbformat.write(notebook, chapter)


def rebuild_times(course: Path, chapters: list[Path]) -> Iterator[list[str]]:
    pages = [page.path for page in published_pages(Course(course)) if page.runs]
    executed = OutputCache(Course(course), load()).executed_notebooks(pages)
    for chapter in chapters:
        edit_prose(chapter)
        after_prose = build(course)
        edit_largest_figure(chapter, executed[chapter])
        yield [chapter.stem, after_prose, build(course)]


def with_cell(chapter: Path, code: str, destination: Path) -> Path:
    notebook = nbformat.read(chapter, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(code))
    nbformat.write(notebook, destination)
    return destination


def time_and_memory(chapter: Path) -> tuple[float, float]:
    """Seconds and peak megabytes to run a chapter on one core, drawing every frame."""
    probe = with_cell(chapter, PEAK_MEMORY, chapter.with_name("probe.ipynb"))
    seconds, result = best_time(lambda: run_notebook(probe, os.environ | {BUILDING_SITE: "1"}), 1)
    probe.unlink()
    return seconds, int(result.cells[-1].outputs[0].text) / 1024


def key_delay(handle: Locator, picture: Locator, at_end: bool = False) -> float:
    """The median milliseconds from an arrow key to the new picture, over frames not yet seen."""
    page, delays = handle.page, []
    picture.scroll_into_view_if_needed()
    handle.focus()
    for _ in range(PRESSES):
        page.wait_for_timeout(150)
        picture.evaluate(TIME_NEXT_KEY)
        page.keyboard.press("ArrowLeft" if at_end else "ArrowRight")
        if (delay := page.evaluate("window.delay")) is None:
            break  # the end of the slider
        delays.append(delay)
    return statistics.median(delays) if delays or at_end else key_delay(handle, picture, True)


def on_the_site(browser: Browser, address: str) -> tuple[float, float]:
    """Megabytes of the first load after gzip, and the slowest slider's delay."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    responses: list[Response] = []
    page.on("response", lambda response: responses.append(response))
    page.goto(address, wait_until="networkidle")
    size = sum(len(gzip.compress(response.body(), 6)) for response in responses)
    delays = [
        key_delay(figure.locator("[type=range]").first, figure.locator("img"))
        for figure in page.locator("figure.explore:has([type=range]):visible").all()
    ]
    page.close()
    return size / 1e6, max(delays)


def in_jupyterlab(browser: Browser, address: str) -> float:
    page = open_notebook(browser, address)
    run_all(page)
    page.wait_for_timeout(1000)  # widgets appear a moment after their cell has run
    delays = [
        key_delay(box.locator(".noUi-handle").first, box.locator("img"))
        for box in page.locator(".widget-vbox:has(.noUi-handle)").all()
        if box.is_visible()  # not in a folded solution
    ]
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.close()
    return max(delays)


def main(scratch: Path) -> None:
    course = new_course(scratch / "course")
    chapters = sorted(course.glob("book/0*.ipynb"))
    print_table(["Build", "Time"], [("Cold", build(course)), ("Nothing changed", build(course))])
    print()
    header = ["Rebuild", "After editing prose", "After editing the largest figure"]
    print_table(header, rebuild_times(course, chapters))
    print()
    if sys.argv[1:] == ["builds"]:
        return
    runs = {chapter: time_and_memory(chapter) for chapter in chapters}

    with (
        sync_playwright() as playwright,
        serving(course / "_build/html") as site,
        running_lab([sys.executable, "-m", "jupyterlab"], course, scratch / "jupyter") as lab,
    ):
        browser = playwright.chromium.launch(executable_path=find_browser())

        def row(chapter: Path) -> list[str]:
            seconds, memory = runs[chapter]
            size, paint = on_the_site(browser, f"{site}book/{chapter.stem}.html")
            redraw = in_jupyterlab(browser, lab(f"book/{chapter.name}"))
            measures = [f"{memory:.0f} MB", f"{size:.2f} MB", f"{paint:.0f} ms", f"{redraw:.0f} ms"]
            return [chapter.stem, duration(seconds), *measures]

        header = ["Chapter", "Run", "Memory", "First load", "Key to paint", "Redraw in JupyterLab"]
        print_table(header, map(row, chapters))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
    print(f"\n{hardware()}")
