"""No solution, hidden test, marking guide or held-out image is in the site or the kit."""

import html
import io
import json
import re
import zipfile

import nbformat
import numpy as np
import pytest

from course_tools.assignments.release import student_version
from course_tools.layout import Course
from tests.support import ROOT

NAMES = Course(ROOT).assignment_names()
REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)(.*?)END \1", re.S)
RUN = 25  # this many words in a row are a quotation, not a coincidence


def words(text):
    return re.findall(r"\w+", text)


def as_text(name, content):
    text = content.decode(errors="replace")
    if name.endswith(".ipynb"):
        return re.sub(r"\\[n\"]", " ", text)
    return html.unescape(re.sub(r"<[^>]*>", " ", text)) if name.endswith(".html") else text


def runs(text):
    found = words(text)
    return {" ".join(found[start : start + RUN]) for start in range(len(found) - RUN + 1)}


def quoted_secrets(name, published_runs):
    source = nbformat.read(Course(ROOT).source_notebook(name), as_version=4)
    shown = runs("\n".join(cell.source for cell in student_version(Course(ROOT), name).cells))
    secrets = [region[2] for cell in source.cells for region in REGION.finditer(cell.source)]
    assert len(secrets) >= 10
    # A hidden test may repeat the visible one, but a whole secret is never in what is shown.
    assert not [secret for secret in secrets if runs(secret) and runs(secret) <= shown]
    return sorted(run for secret in secrets for run in (runs(secret) - shown) & published_runs)


@pytest.fixture(scope="module")
def published(built_course):
    site = built_course / "_build/html"
    files = {str(p.relative_to(site)): p.read_bytes() for p in site.rglob("*") if p.is_file()}
    with zipfile.ZipFile(site / "student-kit.zip") as kit:
        return files | {f"kit/{name}": kit.read(name) for name in kit.namelist()}


@pytest.fixture(scope="module")
def published_runs(published):
    binary = (".webp", ".png", ".npz", ".zip", ".ttf", ".woff2")
    texts = [as_text(n, c) for n, c in published.items() if not n.endswith(binary)]
    return set().union(*map(runs, texts))


@pytest.mark.parametrize("name", NAMES)
def test_no_secret_region_is_quoted(name, published, published_runs):
    assert f"kit/assignments/{name}.ipynb" in published
    assert quoted_secrets(name, published_runs) == []


def test_a_published_source_notebook_would_be_noticed():
    source = Course(ROOT).source_notebook("knn")
    assert quoted_secrets("knn", runs(as_text(source.name, source.read_bytes())))


def test_no_marker_or_private_file_is_published(published):
    assert not [n for n, c in published.items() if re.search(rb"BEGIN (SOLUTION|HIDDEN)", c)]
    private = r"assignments/(source|answers)|held_out\.npz|course_tools|gradebook"
    assert not [name for name in published if re.search(private, name)]


def test_assignments_are_published_without_outputs(published):
    notebooks = [c for n, c in published.items() if re.search(r"assignments/.*\.ipynb$", n)]
    assert len(notebooks) == 2 * len(NAMES)
    assert not [c for text in notebooks for c in json.loads(text)["cells"] if c.get("outputs")]


def test_the_search_index_has_only_words_of_the_published_pages(published):
    index = json.loads(published["searchindex.js"].removeprefix(b"Search.setIndex(")[:-1])
    assert not [name for name in index["filenames"] if "/source/" in name]
    pages = " ".join(c.decode() for n, c in published.items() if n.endswith(".html"))
    shown = html.unescape(re.sub(r"<[^>]*>", "", pages) + pages).lower()
    # Terms are stemmed, which can change their last letters.
    assert not [term for term in index["terms"] if term[:-2].lower() not in shown]


def test_no_held_out_image_or_label_is_published(published):
    held_out = np.load(ROOT / "assignments/held_out.npz")
    images = {image.tobytes() for image in held_out["X"]}
    archives = [np.load(io.BytesIO(c)) for n, c in published.items() if n.endswith(".npz")]
    arrays = [archive[key] for archive in archives for key in archive]
    pictures = [array for array in arrays if array.shape[1:] == held_out["X"].shape[1:]]
    assert sum(map(len, pictures)) >= 7000
    assert not any(image.tobytes() in images for array in pictures for image in array)
    assert not any(np.array_equal(array, held_out["y"]) for array in arrays)
