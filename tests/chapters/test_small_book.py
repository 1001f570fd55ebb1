"""The site and the printed text of a course of three pages, and rebuilding it after edits."""

import json
import shutil
import zipfile
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup
from docutils.nodes import make_id
from markdown_it import MarkdownIt

from course_lib.checks import Section
from course_tools.layout import Course
from course_tools.site.build import build_for_paper
from tests.support import COURSE, SLIDER, one_page_course, run, write_contents, write_page

TITLES = ["What's k-NN (really)?", "2 classes", "3 classes", "Naïve Größe", "Потери", "1) `a_b`"]
SECTIONS = [Section("other", title) for title in TITLES]
QUESTION = """from course_lib.figures import Question, right, self_check, wrong
self_check(Question("Which?", wrong("Guppy", "Too small."), right("Pike", "Large.")))"""
EXERCISE = [
    "md:## Practice\n### Exercise 1: Count",
    "md:#### Solution",
    "md:Seven.",
    "print(6 * 7)",
]
GLOSSARY = "# Glossary\n\n```{{glossary}}\n{}\n  A word.\n```\n"


def write_other(course, prose="Zebrafish.", slider=SLIDER):
    headings = [f"md:## {title}" for title in TITLES]
    write_page(course / "book/other.ipynb", f"md:{prose}", *headings, slider, QUESTION, *EXERCISE)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    links = " ".join(f"[link]({section.notebook_link})" for section in SECTIONS)
    course = one_page_course(tmp_path_factory.mktemp("small"), f"md:**margin** {links}")
    write_other(course)
    (course / "book/glossary.md").write_text(GLOSSARY.format("margin"))
    write_contents(course, "book/other", "book/glossary")
    run(*COURSE, "build", cwd=course)
    return course


def page(course, name):
    return BeautifulSoup((course / f"_build/html/book/{name}.html").read_text(), "html.parser")


def test_hints_and_links_reach_their_heading_and_old_addresses_stay(original):
    other = page(original, "other")
    links = [link["href"] for link in page(original, "index").find_all("a", string="link")]
    headings = other.select("article section > h2")[: len(TITLES)]
    for section, link, heading in zip(SECTIONS, links, headings, strict=True):
        for address in (section.path, f"book/{link}"):
            file, fragment = address.split("#")
            assert file == "book/other.html"
            assert other.find(id=unquote(fragment)).find_next("h2") is heading
    old = [make_id(title) for title in TITLES]
    old[2], old[4] = "id1", "id2"  # docutils's names for a repeated id, and for an empty one
    assert [heading.parent["id"] for heading in headings] == old


@pytest.mark.parametrize("section", SECTIONS, ids=str)
def test_a_hints_link_names_the_heading_as_jupyter_does(section):
    html = MarkdownIt().render(f"## {section.title}\n[link]({section.notebook_link})")
    shown = BeautifulSoup(html, "html.parser")
    assert unquote(shown.a["href"]).split("#")[1] == shown.h2.get_text().replace(" ", "-")


def test_on_paper_answers_and_solutions_are_at_the_back(original):
    book = BeautifulSoup(build_for_paper(Course(original)).read_text(), "html.parser")
    for code in book.select(".cell_input"):
        code.extract()
    back = " ".join(book.select_one("#solutions").extract().get_text(" ").split())
    assert back.endswith("Self-check No. Too small. Yes. Large. Exercise 1: Count Seven. 42")
    front = book.body.get_text()
    assert "Guppy" in front and "Shown at power = 2" in front
    assert "Too small" not in front and "Seven" not in front
    assert all(book.find(id=link["href"][1:]) for link in book.select("article a[href]"))


def published(course):
    site = course / "_build/html"
    files = {str(p.relative_to(site)): p.read_bytes() for p in site.rglob("*") if p.is_file()}
    del files["student-kit.zip"]
    index = files["searchindex.js"].removeprefix(b"Search.setIndex(").removesuffix(b")")
    with zipfile.ZipFile(site / "student-kit.zip") as kit:
        files |= {f"kit/{name}": kit.read(name) for name in kit.namelist()}
    return files | {"searchindex.js": json.loads(index)}


def test_a_rebuild_writes_little_and_equals_a_build_from_nothing(original, tmp_path):
    course = shutil.copytree(original, tmp_path / "course")
    run(*COURSE, "build", cwd=course)

    (course / "book/glossary.md").write_text(GLOSSARY.format("hinge"))
    assert page(course, "index").select(".term-link")
    run(*COURSE, "build", cwd=course)
    assert not page(course, "index").select(".term-link")

    untouched = (course / "_build/html/book/glossary.html").stat().st_mtime_ns
    write_other(course, "Minnow.", SLIDER.replace("range(9)", "range(5)"))
    run(*COURSE, "build", cwd=course)
    assert (course / "_build/html/book/glossary.html").stat().st_mtime_ns == untouched
    rebuilt = published(course)

    shutil.rmtree(course / "_build")
    run(*COURSE, "build", cwd=course)
    assert rebuilt == published(course)
    assert "zebrafish" not in str(rebuilt).lower()


def test_an_unchanged_figure_keeps_its_frames_without_drawing_them(original, tmp_path):
    course = shutil.copytree(original, tmp_path / "course")
    frames = {path: path.stat().st_mtime_ns for path in course.glob("_build/outputs/*/*.webp")}
    write_other(course, slider=f"unrelated = 1\n{SLIDER}")
    assert "Ran other.ipynb" in run(*COURSE, "build", cwd=course)
    assert len(frames) == 3 and all(path.stat().st_mtime_ns == frames[path] for path in frames)
    names = page(course, "other").figure["data-frames"]
    assert names == page(original, "other").figure["data-frames"]
    assert all((course / "_build/html/_frames" / name).exists() for name in names.split())
