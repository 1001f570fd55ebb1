"""An instructor's first day, in a clean environment away from the checkout.

A page or two stand for the book here. `built_course` builds all of it, from the same files.
"""

import csv
import os
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import nbformat
import pytest
import yaml

from course_tools.assignments.catalogue import load_catalogue
from course_tools.layout import Course, files_under
from tests.support import ROOT, need, new_course, new_environment, run, write_contents

PRIVATE = ["assignments/gradebook.db", "assignments/submitted/s1/knn/knn.ipynb"]


@pytest.fixture(scope="module", autouse=True)
def nothing_on_the_python_path():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH")
        yield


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


@pytest.fixture(scope="module")
def wheel(checkout):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", "dist", ".", cwd=checkout)
    (path,) = checkout.glob("dist/*.whl")
    assert not [name for name in zipfile.ZipFile(path).namelist() if name.endswith(tuple(PRIVATE))]
    return path


def environment_in(folder):
    """It has what the package says it needs, so pip is left only the package itself to install."""
    return new_environment(folder, "-r", ROOT / "pyproject.toml", "-c", ROOT / "constraints.txt")


def contents(folder):
    files = [*files_under(folder), *folder.glob(".gitignore"), *folder.glob(".github/*/*")]
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The environment's `course` command, never put on the PATH, and a course that it made."""
    home = tmp_path_factory.mktemp("instructor")
    scripts = environment_in(home / "outils péda")
    run(scripts / "pip", "install", "-c", ROOT / "constraints.txt", wheel, cwd=home)
    run(scripts / "course", "init", "mon cours d'été", cwd=home)
    return scripts / "course", home / "mon cours d'été"


def grades(course):
    with (course / "assignments/results/knn/grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def test_a_git_url_installs_the_very_files_of_the_wheel(checkout, wheel, tmp_path):
    git = [need(shutil.which("git"), "git"), "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *command, cwd=checkout)
    pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile")
    run(*pip, "--target", tmp_path, f"git+{checkout.as_uri()}", cwd=tmp_path)
    found = {p.relative_to(tmp_path).as_posix(): p for p in tmp_path.rglob("*") if p.is_file()}
    with zipfile.ZipFile(wheel) as packed:
        names = {name for name in packed.namelist() if not name.endswith("/RECORD")}
        assert [name for name in names if found[name].read_bytes() != packed.read(name)] == []
    assert [name for name in found.keys() - names if ".dist-info/" not in name] == ["bin/course"]


def test_init_lays_out_the_same_course_as_from_the_checkout(installed, tmp_path):
    run(installed[0], "init", "installed", cwd=tmp_path)
    ours, expected = contents(tmp_path / "installed"), contents(new_course(tmp_path / "checkout"))
    assert Path("book/09-your-images.ipynb") in ours
    assert [name for name in ours | expected if ours.get(name) != expected.get(name)] == []


def test_the_package_brings_all_that_the_chapters_run_on_in_the_kit(installed):
    kit = tomllib.loads((ROOT / "course_tools/site/kit_files/pyproject.toml").read_text())
    pip = (installed[0].with_name("pip"), "install", "--dry-run", "--no-index")
    assert "Would install" not in run(*pip, *kit["project"]["dependencies"], cwd=installed[1])


def test_build(installed):
    command, course = installed
    write_contents(course, "book/api", "assignments/release/knn/knn")
    run(command, "build", cwd=course)
    assert (course / "_build/html/book/index.html").exists()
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


def test_the_workflows_commands_pass_in_a_new_course(tmp_path):
    course = new_course(tmp_path / "course")
    write_contents(course)
    for chapter in set(course.glob("book/*.ipynb")) - {course / "book/index.ipynb"}:
        chapter.write_text(nbformat.writes(nbformat.v4.new_notebook()))
    path = f"{environment_in(tmp_path / 'runner')}{os.pathsep}{os.environ['PATH']}"
    workflow = yaml.safe_load((course / ".github/workflows/course.yml").read_text())
    output = ""
    for step in workflow["jobs"]["build"]["steps"]:
        if "run" in step:
            output += run("sh", "-ec", step["run"], cwd=course, PATH=path, OPENBLAS_NUM_THREADS=1)
    assert " passed" in output and (course / "_build/html/index.html").exists()
