"""What every chapter offers, on the site and as a notebook."""

import re
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup

from tests.support import ROOT

NOTEBOOKS = sorted(ROOT.glob("book/*.ipynb"))
CORE = [path.stem for path in ROOT.glob("book/0[1-7]-*.ipynb")]


@pytest.fixture(scope="module")
def pages(built_course):
    return {
        path.stem: BeautifulSoup(path.read_text(), "html.parser").select_one("article")
        for path in built_course.glob("_build/html/book/*.html")
    }


def printed(notebook):
    """Each cell's text and its outputs without their pictures, which is what nbval compares."""
    return [
        (
            "".join(output.get("text", "") for output in cell.outputs),
            [output.data | {"image/png": None} for output in cell.outputs if "data" in output],
        )
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


def test_the_first_seven_chapters_have_their_figures_and_exercises(pages):
    def count(selector):
        return sum(len(pages[name].select(selector)) for name in CORE)

    assert len(CORE) == 7
    assert count("figure.course-figure") >= 60
    assert count("figure.explore") >= 20
    assert count("section.exercise") >= 50


@pytest.mark.parametrize("name", sorted(CORE))
def test_a_chapter_has_its_self_check_and_a_solution_to_each_exercise(pages, name):
    assert len(pages[name].select("details.choice.right")) >= 5
    assert pages[name].select(".callout.in-this-chapter")
    for exercise in pages[name].select("section.exercise"):
        assert re.match("Warm-up|Standard|Challenge", exercise.p.get_text())
        assert len(exercise.select("details.solution:not([open])")) == 1


def test_every_figure_has_a_caption_and_its_own_alt_text(pages):
    for page in pages.values():
        assert not page.select(".cell_output img"), "show figures with show() or explore()"
        for figure in page.select("figure.course-figure"):
            caption = figure.figcaption.get_text()
            assert len(caption.split()) > 6 and len(figure.img["alt"].split()) > 4
            assert figure.img["alt"] not in caption


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_build_prints_on_one_thread_what_is_stored(built_course, path):
    with zipfile.ZipFile(built_course / "_build/html/student-kit.zip") as kit:
        built = nbformat.reads(kit.read(f"book/{path.name}").decode(), as_version=4)
    assert printed(built) == printed(nbformat.read(path, as_version=4))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_notebook_reads_cleanly_in_jupyterlab(path):
    assert "vnd.jupyter.widget" not in path.read_text()
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            assert not re.search(r"```\{|:::|\{[a-z:]+\}`|^\(.*\)=$", cell.source, re.M)
            if "# Solution" in cell.source:
                assert cell.metadata.get("jp-MarkdownHeadingCollapsed")
                assert cell.source == "#### Solution", "JupyterLab folds only the cells after it"
