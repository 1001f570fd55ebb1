import os
import shutil

import nbformat
import pytest

from tests.grading.classroom.tiny import REPOSITORY, Tiny, source_notebook
from tests.support import SCRIPTS


@pytest.fixture
def tiny(tmp_path, monkeypatch, isolation, empty_gradebook):
    course = Tiny(tmp_path / "cours d'été")
    course.source.parent.mkdir(parents=True)
    nbformat.write(source_notebook(), course.source)
    (course.root / "_config.yml").write_text("html:\n  baseurl: https://example.org/course\n")
    (course.root / "_toc.yml").touch()
    shutil.copy(REPOSITORY / "assignments/nbgrader_config.py", course.root / "assignments")
    shutil.copy(empty_gradebook, course.root / "assignments")
    monkeypatch.chdir(course.root)
    monkeypatch.setenv("PATH", str(SCRIPTS), prepend=os.pathsep)
    return course
