"""`pytest --nbval` really compares."""

import shutil

from tests.support import COURSE, ROOT, SCRIPTS, SLIDER, one_page_course, own_library, run

NBVAL = (SCRIPTS / "pytest", "--nbval", "book")


def test_a_wrong_library_result_turns_a_chapter_red(tmp_path):
    course = one_page_course(tmp_path / "course")
    shutil.rmtree(course / "book")
    shutil.copytree(ROOT / "book", course / "book")
    library, environment = own_library(tmp_path)
    # `make test` runs this chapter on the library as it is.
    chapter = (*NBVAL[:2], "book/02-nearest-neighbours.ipynb")
    with (library / "__init__.py").open("a") as file:
        file.write("score = KNearestNeighbors.score\n")
        file.write("KNearestNeighbors.score = lambda *given: score(*given) + 0.01\n")
    assert "Cell outputs differ" in run(*chapter, cwd=course, fails=True, **environment)


def test_an_unexecuted_notebook_is_refused_until_it_is_refreshed(tmp_path):
    course = one_page_course(tmp_path, SLIDER)
    assert "course refresh book/index.ipynb" in run(*NBVAL, cwd=course, fails=True)
    run(*COURSE, "refresh", cwd=course)
    assert "1 passed" in run(*NBVAL, cwd=course)
    assert (course / "book/index.ipynb").read_text().count("iVBORw0K") == 1  # how a PNG begins


def test_refresh_leaves_a_failing_notebook_as_it_was(tmp_path):
    page = one_page_course(tmp_path, "1 / 0") / "book/index.ipynb"
    before = page.read_bytes()
    assert "ZeroDivisionError" in run(*COURSE, "refresh", cwd=tmp_path, fails=True)
    assert page.read_bytes() == before
