"""The site's budgets: build times, page weight, slider delay, and each chapter's time and memory.

Run `python benchmarks/website.py` on an idle machine. It works on a copy of the course.
"""

import gzip
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from playwright.sync_api import Browser, Locator, Response, sync_playwright
from timing import best_time, duration, hardware, print_table

from course_lib._support.site_outputs import BUILDING_SITE
from course_tools.notebooks.execution import run_notebook
from course_tools.site.pdf import find_browser
from tests.site.jupyterlab import open_notebook, run_all, running_lab
from tests.support import COURSE, new_course, serving

PRESSES = 4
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
    cold = build(course)
    runs = {chapter: time_and_memory(chapter) for chapter in chapters}
    slowest = max(runs, key=runs.__getitem__)
    with_cell(slowest, "edited = True", slowest)
    builds = [("Cold", cold), (f"After editing code in {slowest.stem}", build(course))]
    print_table(["Build", "Time"], [*builds, ("Nothing changed", build(course))])
    print()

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
    print(f"\n{hardware()}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
