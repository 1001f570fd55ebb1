"""An instructor's first day, in a clean environment away from the checkout."""

import csv
import os
import shutil
import sys
import tomllib
import zipfile

import nbformat
import pytest
import yaml

from course_tools.assignments.catalogue import load_catalogue
from course_tools.layout import Course
from tests.support import ROOT, need, new_course, run, write_contents

PRIVATE = ["assignments/gradebook.db", "assignments/submitted/s1/knn/knn.ipynb"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The files of this project, with a student's work lying among them."""
    folder = tmp_path_factory.mktemp("checkout")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for entry in project["tool"]["hatch"]["build"]["only-include"]:
        (folder / entry).parent.mkdir(exist_ok=True)
        (shutil.copytree if (ROOT / entry).is_dir() else shutil.copy)(ROOT / entry, folder / entry)
    for name in PRIVATE:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("private")
    return folder


def wheel(checkout):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", "dist", ".", cwd=checkout)
    (path,) = checkout.glob("dist/*.whl")
    assert not [name for name in zipfile.ZipFile(path).namelist() if name.endswith(tuple(PRIVATE))]
    return path


def git_url(checkout):
    git = [need(shutil.which("git"), "git"), "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *command, cwd=checkout)
    return f"git+{checkout.as_uri()}"


def environment_in(folder):
    run(sys.executable, "-m", "venv", folder, cwd=folder.parent)
    return folder / "bin"


@pytest.fixture(scope="module", params=[wheel, git_url])
def installed(request, checkout, tmp_path_factory):
    """The environment's `course` command, never put on the PATH, and a course that it made."""
    home = tmp_path_factory.mktemp("instructor")
    scripts = environment_in(home / "outils péda")
    package = request.param(checkout)
    run(scripts / "pip", "install", "-c", ROOT / "constraints.txt", package, cwd=home)
    run(scripts / "course", "init", "mon cours d'été", cwd=home)
    return scripts / "course", home / "mon cours d'été"


def grades(course):
    with (course / "assignments/results/knn/grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def test_build(installed):
    command, course = installed
    run(command, "build", cwd=course)
    assert (course / "_build/html/book/09-your-images.html").exists()
    assert (
        "assignments/knn.ipynb"
        in zipfile.ZipFile(course / "_build/html/student-kit.zip").namelist()
    )


def test_sample_and_grade(installed, isolation):
    command, course = installed
    run(command, "sample", "knn", "class.zip", "--students", "12", cwd=course)
    run(command, "grade", "knn", "class.zip", cwd=course)
    assert len(grades(course)) == 12
    assert len({row["auto_score"] for row in grades(course).values()}) > 2


def test_student_code_cannot_read_any_copy_of_the_solutions(installed, isolation):
    """Each student answers rightly, then spoils the answers if a certain file can be read."""
    command, course = installed
    (site_packages,) = command.parent.parent.glob("lib/*/site-packages")
    files = {
        "control": site_packages / "numpy/__init__.py",
        "package": site_packages / "course_tools/template/assignments/source/knn/knn.ipynb",
        "course": course / "assignments/source/knn/knn.ipynb",
    }
    run(command, "release", "knn", cwd=course)
    solutions = {a.task: a.source for a in load_catalogue(Course(course), "knn") if a.right}
    (course / "handed in").mkdir()
    for student, file in files.items():
        assert file.is_file()
        notebook = nbformat.read(course / "assignments/release/knn/knn.ipynb", as_version=4)
        for cell in notebook.cells:
            if answer := solutions.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
                guard = f"import os\nassert not os.access({str(file)!r}, os.R_OK)\n"
                cell.source = f"exec({guard + answer!r})"
        nbformat.write(notebook, course / "handed in" / f"{student}.ipynb")
    run(command, "grade", "knn", "handed in", cwd=course)
    shares = {
        s: float(row["auto_score"]) / float(row["auto_max"]) for s, row in grades(course).items()
    }
    assert shares == {"control": 0, "package": 1, "course": 1}


def test_the_workflows_commands_pass_in_a_new_course_on_two_threads(tmp_path):
    course = new_course(tmp_path / "course")
    write_contents(course)  # the whole book is built above; here nbval is what matters
    path = f"{environment_in(tmp_path / 'runner')}{os.pathsep}{os.environ['PATH']}"
    workflow = yaml.safe_load((course / ".github/workflows/course.yml").read_text())
    output = ""
    for step in workflow["jobs"]["build"]["steps"]:
        if "run" in step:
            output += run("sh", "-ec", step["run"], cwd=course, PATH=path, OPENBLAS_NUM_THREADS=2)
    assert " passed" in output and (course / "_build/html/index.html").exists()
