import os
import subprocess

import pytest
from filelock import FileLock
from nbgrader.api import Gradebook
from playwright.sync_api import sync_playwright

from course_tools.errors import CourseError
from course_tools.grading.engine import require_isolation
from course_tools.site.pdf import find_browser
from tests.support import QUICK_START, SCRIPTS, need, new_course, run

SLOW_FIXTURES = {"browser", "built_course"}


def pytest_configure():
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join([str(QUICK_START), *inherited])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what `make check` leaves out, and order the files so that workers end together."""
    tests = [item for item in items if isinstance(item, pytest.Function)]  # not notebooks' cells
    for item in tests:
        if is_slow(item):
            item.add_marker("slow")
    waiting = {item.path for item in tests if "built_course" in item.fixturenames}
    slow = {item.path for item in tests if item.get_closest_marker("slow")}
    grading = {item.path for item in tests if "isolation" in item.fixturenames}
    # One worker builds the book at once, while the others grade. The longest files need the book.
    ranks = [set(sorted(waiting)[:1]), grading & slow, waiting, slow]
    items.sort(key=lambda item: [item.path not in rank for rank in ranks])


def is_slow(item):
    """Whether the test needs the book or a browser, or is in a file that runs commands."""
    imported = vars(item.module)
    runs_commands = imported.get("run") is run or imported.get("subprocess") is subprocess
    return runs_commands or not SLOW_FIXTURES.isdisjoint(item.fixturenames)


@pytest.fixture(scope="session")
def isolation():
    try:
        require_isolation()
    except CourseError as error:
        need(None, f"the sandbox: {error}")


@pytest.fixture(scope="session")
def empty_gradebook(tmp_path_factory):
    """Making one takes nbgrader over a second, so the tests copy this."""
    path = tmp_path_factory.mktemp("gradebook") / "gradebook.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(SCRIPTS), prepend=os.pathsep)
        Gradebook(f"sqlite:///{path}").close()
    return path


@pytest.fixture(scope="module")
def browser():
    path = need(find_browser(), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def built_course(tmp_path_factory):
    """The whole course, built by the stock command, once for all of pytest's workers."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    course = shared / "built-course"
    with FileLock(shared / "built-course.lock"):
        if not course.exists():
            run(SCRIPTS / "jupyter-book", "build", ".", cwd=new_course(course))
    assert (course / "_build/html/student-kit.zip").exists(), "the build failed; see above"
    return course
