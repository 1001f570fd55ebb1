"""What lies about in a course's folders stays out of the student kit."""

import shutil
import zipfile

import nbformat
import pytest

from course_tools.errors import CourseError
from course_tools.layout import Course
from course_tools.site.contents import published_pages
from course_tools.site.kit import kit_files
from tests.support import ROOT, one_page_course, write_contents, write_page


@pytest.fixture
def course(tmp_path):
    names = ("knn", "losses")
    for name in names:
        shutil.copytree(ROOT / "assignments/source" / name, tmp_path / "assignments/source" / name)
    write_contents(one_page_course(tmp_path), *(f"assignments/release/{n}/{n}" for n in names))
    return tmp_path


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def declare(course, name, *files):
    path = Course(course).source_notebook(name)
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.hand_out = list(files)
    nbformat.write(notebook, path)


def in_kit(folder):
    files = kit_files(Course(folder), published_pages(Course(folder)))
    return {name.as_posix() for name in files if name.parts[0] in ("book", "assignments")}


def test_only_used_modules_their_data_and_the_files_folder_are_handed_out(course, capsys):
    write_page(course / "book/index.ipynb", "import results", "load('faces')")
    write_page(course / "book/held-back.ipynb", "import exam")
    shared = {"book/results.py", "book/results.npz", "book/files/plots/a.png"}
    for name in [*shared, "book/exam.py", "book/exam.csv", "book/faces/a/1.jpg"]:
        write(course / name)
    write(course / "assignments/source/knn/solutions.pdf")
    assert in_kit(course) == shared
    printed = capsys.readouterr().out
    assert "book/exam.csv, book/exam.py, book/faces." in printed
    assert "Not handed out with knn: solutions.pdf." in printed


@pytest.mark.parametrize("folder", ["book/files", "assignments/source/knn"])
def test_a_zip_of_notebooks_is_refused(course, folder):
    (course / folder).mkdir(exist_ok=True)
    with zipfile.ZipFile(course / folder / "class.zip", "w", zipfile.ZIP_DEFLATED) as download:
        download.writestr("s017/knn.ipynb", "{}")
    declare(course, "knn", *(["class.zip"] if "knn" in folder else []))
    with pytest.raises(CourseError, match="class.zip holds"):
        in_kit(course)


def test_a_link_to_the_assignments_is_refused_and_an_editors_backup_left_out(course):
    write(course / "book/files/notes.txt~")
    assert in_kit(course) == set()
    write(course / "assignments/source/knn/solutions.pdf")
    (course / "book/files/a.pdf").symlink_to(course / "assignments/source/knn/solutions.pdf")
    with pytest.raises(CourseError, match="leads into assignments"):
        in_kit(course)


def test_a_script_of_solutions_is_refused(course):
    write(course / "book/knn.py", "### BEGIN SOLUTION")
    write_page(course / "book/index.ipynb", "from knn import predict")
    with pytest.raises(CourseError, match="knn.py holds solutions"):
        in_kit(course)


def test_assignments_may_share_a_file_but_not_just_its_name(course):
    for name in ("knn", "losses"):
        write(course / "assignments/source" / name / "data.csv", "1")
        declare(course, name, "data.csv")
    assert in_kit(course) == {"assignments/data.csv"}
    write(course / "assignments/source/knn/data.csv", "22")
    with pytest.raises(CourseError, match="Rename one"):
        in_kit(course)


def test_contents_with_a_glob_are_refused(course):
    write(course / "_toc.yml", "format: jb-book\nroot: book/index\nchapters:\n- glob: book/*")
    with pytest.raises(CourseError, match="List each file"):
        in_kit(course)
