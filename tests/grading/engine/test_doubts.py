"""A failed test has its true cause, and is in doubt exactly when the grader may be at fault."""

import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from nbformat.v4 import new_output

from course_tools.grading.engine import NoteKind, grade, inspect
from course_tools.grading.engine.guest.protocol import Cause
from course_tools.grading.engine.problems import Problem
from course_tools.grading.engine.syntax import second_opinion
from tests.grading.engine.tiny import (
    DOUBLE,
    FULL,
    SECRET_INPUT,
    Copy,
    points,
    solved,
    tiny_cells,
    write_assignment,
)
from tests.support import need

WRONG = "def double(x):\n    return x"
WRONG_SLOPE = "def slope(f, x):\n    return 0"
USES_TWICE = "def double(x):\n    return twice(x)"
HELPER = b"def twice(x):\n    return 2 * x\n"
NEWER = ['f"{"a"}"', "type Row = list", 't"{1}"', "def first[T](x: T): pass", "[*a for a in ()]"]
BROKEN = ["if x", "print 'a'", "y = (1, 2", "  y = 1", "y = 1 +", "y = “a”", "f'{'", "x =< 2"]


def outcomes(assignment, notebook, beside=()):
    graded = grade(assignment, bytes(notebook), beside=beside)
    return ["pass" if v.passed else "doubt" if v.doubt else "fail" for v in graded.verdicts]


def starting_with(line):
    return f"def double(x):\n    x = x\n    {line}\n    return 2 * x"


@pytest.mark.parametrize("line", NEWER)
def test_newer_syntax_is_never_a_final_zero_and_holds_no_other_task(tiny, line):
    found = outcomes(tiny, solved(tiny, double=starting_with(line), slope=WRONG_SLOPE))
    assert found[0] != "fail" and found[1:] == ["pass", "fail"]


@pytest.mark.parametrize("line", BROKEN)
def test_a_real_syntax_error_is_final_and_is_named(tiny, line):
    graded = grade(tiny, bytes(solved(tiny, double=starting_with(line))))
    assert points(graded) == FULL | {"test_double": 0} and not graded.verdicts[0].doubt
    (note,) = graded.notes
    assert note.kind is NoteKind.SYNTAX and "Cell 3 has a syntax error on line 3" in note.text
    assert note.text in graded.verdicts[0].hint


def test_the_newest_python_agrees_on_what_is_a_syntax_error():
    python = need(os.environ.get("COURSE_TEST_KIT_PYTHON"), "a newer Python")
    script = "import ast, sys; ast.parse(sys.stdin.read())"
    for line in [*NEWER[:-1], *BROKEN]:
        source = starting_with(line)
        run = subprocess.run([python, "-c", script], input=source.encode(), capture_output=True)
        opinion = second_opinion(Problem(Cause.SYNTAX, 3), source, ())
        assert (opinion.cause is Cause.SYNTAX) == bool(run.returncode), line


def test_a_real_error_below_newer_syntax_is_the_one_named(tiny):
    verdict = grade(tiny, bytes(solved(tiny, double=starting_with('t"a"\n    if x')))).verdicts[0]
    assert "line 4" in verdict.hint and not verdict.doubt


def test_a_python_newer_than_any_known_may_read_anything(tiny):
    notebook = solved(tiny, double=starting_with("if x"))
    notebook.metadata["language_info"] = {"version": "3.40.1"}
    assert outcomes(tiny, notebook)[0] == "doubt"


@pytest.mark.parametrize("after", ["setup", "why"])
def test_a_broken_helper_is_followed_to_the_answer_that_needs_it(tiny, after):
    notebook = solved(tiny, double=USES_TWICE).add("def twice(x)\n    return 2 * x", after)
    verdict = grade(tiny, bytes(notebook)).verdicts[0]
    assert "`twice`" in verdict.hint and "syntax error on line 1" in verdict.hint
    assert not verdict.doubt
    notebook = solved(tiny, double=USES_TWICE).add('t"a"\n' + HELPER.decode(), after)
    assert outcomes(tiny, notebook)[0] != "fail"


@pytest.mark.parametrize(
    "scratch",
    [
        "double(3",
        'print(t"{double(1)}")',
        "%matplotlib inline\n%load_ext autoreload\n%pip install numpy\n!ls -l\n%timeit 1",
        "!pip install 'numpy>=2'",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "unused = np.load('missing.npy')",
        "print(np.summ(DATA))",
    ],
)
def test_unrelated_trouble_neither_holds_nor_explains_a_wrong_answer(tiny, scratch):
    plain = grade(tiny, bytes(solved(tiny, double=WRONG)))
    notebook = solved(tiny, double=WRONG).add(scratch, after="double")
    assert grade(tiny, bytes(notebook)).verdicts == plain.verdicts


@pytest.mark.parametrize(
    "line",
    [
        "import itertools; itertools.batched('ab', 1)",
        "from math import sumprod",
        "import annotationlib",
        "(1).is_integer()",
        "np.trapz([1, 2])",
        "np.Inf",
        "np.int",
        "np.a_function_of_next_year(x)",
        "np.reshape(x, newshape=-1)",
        "map(abs, [1], strict=True)",
        "open('/content/drive/MyDrive/weights.txt')",
        "import subprocess; subprocess.run(['true'])",
    ],
)
def test_what_another_machine_may_have_is_never_a_final_zero(tiny, line):
    assert outcomes(tiny, solved(tiny, double=starting_with(line)))[0] != "fail"


def test_a_newer_import_above_the_answer_is_followed(tiny):
    notebook = solved(tiny, double=USES_TWICE).add("from math import next_years as twice")
    assert outcomes(tiny, notebook) == ["doubt", "pass", "pass"]


def test_an_annotation_may_name_what_does_not_exist(tiny):
    notebook = solved(tiny, double="def double(x: ndarray):\n    return 2 * x")
    assert points(grade(tiny, bytes(notebook))) == FULL


@pytest.mark.parametrize("line", ["[x].shape", "x.append(1)", "None.sum()", "double(y=1)", "y"])
def test_an_error_in_every_version_is_final(tiny, line):
    assert outcomes(tiny, solved(tiny, double=starting_with(line)))[0] == "fail"


def test_an_error_that_the_student_saw_too_is_final(tiny):
    notebook = solved(tiny, double=starting_with("np.summ(x)"))
    message = "module 'numpy' has no attribute 'summ'"
    notebook["test_double"]["outputs"] = [new_output("error", ename="", evalue=message)]
    assert outcomes(tiny, notebook)[0] == "fail"


def test_a_doubt_cannot_carry_a_hidden_input(tiny):
    answer = "def double(x):\n    return 2 * x if np.ndim(x) else getattr(np, f'n{x}')"
    graded = grade(tiny, bytes(solved(tiny, double=answer)))
    assert graded.verdicts[0].doubt and SECRET_INPUT not in graded.notebook


@pytest.mark.parametrize("isolated", [True, False])
@pytest.mark.parametrize(
    ("cells", "beside"),
    [
        ([f"%%writefile helper.py\n{HELPER.decode()}", "from helper import twice"], ()),
        (["from helper import twice", f"%%writefile helper.py\n{HELPER.decode()}"], ()),
        (["%%file h.py\nN = 2", "%%writefile -a h.py\ntwice = lambda x: N * x", "%run h"], ()),
        (["%run helper.py"], (("helper.py", HELPER),)),
        (["run -i helper.py"], (("helper.py", HELPER),)),
        (["from tools.helper import *"], (("tools/helper.py", HELPER),)),
        (["from helper import twice"], (("../helper.py", HELPER),)),
        (["from yaml import twice"], (("yaml.py", HELPER),)),
        (["twice = lambda x: int(open('n.txt').read()) * x"], (("n.txt", b"2"),)),
    ],
)
def test_helper_files_earn_full_marks(tiny, cells, beside, isolated):
    notebook = solved(tiny, double=USES_TWICE)
    for cell in reversed(cells):
        notebook.add(cell)
    graded = grade(tiny, bytes(notebook), isolated, beside)
    assert (points(graded), graded.notes) == (FULL, ())


def test_a_script_that_is_run_is_held_to_the_allowed_packages(tiny):
    notebook = bytes(solved(tiny, double=USES_TWICE).add("%run helper.py"))
    unused = b"import absentpy\n" + HELPER
    used = b"import scipy\ndef twice(x):\n    return scipy and 2 * x"
    first, second = (grade(tiny, notebook, beside=(("helper.py", s),)) for s in (unused, used))
    assert points(first) == FULL
    assert (second.verdicts[0].code, second.verdicts[0].doubt) == ("package", "")


def test_a_students_files_are_gone_for_the_next(tiny):
    array = io.BytesIO()
    np.save(array, 2)
    notebook = solved(tiny, double="def double(x):\n    return np.load('two.npy') * x")
    assert outcomes(tiny, notebook, (("two.npy", array.getvalue()),))[0] == "pass"
    assert outcomes(tiny, notebook)[0] == "doubt"


def test_answers_kept_in_a_script_are_shown_and_count_as_work(tiny):
    beside = (("mine.py", DOUBLE.encode()),)
    assert outcomes(tiny, Copy(tiny), beside) == ["doubt", "fail", "fail"]
    notebook = Copy(tiny).add("%run mine.py", after="double")
    graded = grade(tiny, bytes(notebook), beside=beside)
    assert graded.auto_score == 1 and not inspect(tiny, bytes(notebook)).untouched
    assert "return 2 * x" in json.loads(graded.notebook)["cells"][-1]["source"]


@pytest.mark.parametrize(
    ("cell", "beside"),
    [
        ("%run helper.py", ()),
        ("from helper import twice", (("helper-1.py", HELPER),)),
        ("from helper import twice", (("helper.py", b"t'a'\n" + HELPER),)),
        ("!cp /content/helper.py .\nfrom helper import twice", ()),
        ("%store -r twice", ()),
        ("%%cython\ncpdef twice(x): return 2 * x", ()),
    ],
)
def test_a_helper_that_could_not_be_had_leaves_a_doubt(tiny, cell, beside):
    found = outcomes(tiny, solved(tiny, double=USES_TWICE).add(cell), beside)
    assert found[0] == "doubt" or (found[0] == "pass" and sys.version_info >= (3, 14))


def test_a_changed_copy_of_the_assignments_own_script_leaves_a_doubt(tmp_path, isolation):
    (tmp_path / "source/tiny").mkdir(parents=True)
    (tmp_path / "source/tiny/helper.py").write_bytes(b"N = 2\n")
    cells = tiny_cells()
    cells[1].source += "\n\nSee helper.py."
    assignment = write_assignment(tmp_path, cells)
    notebook = solved(assignment, double=USES_TWICE).add("from helper import *")
    assert outcomes(assignment, notebook, (("helper.py", HELPER),))[0] == "doubt"
    assert outcomes(assignment, notebook, (("helper.py", b"N = 2\r\n"),))[0] == "fail"


def test_a_line_skipped_for_time_holds_only_later_attempts(impatient):
    notebook = solved(impatient, double=WRONG, softmax=Copy(impatient)["softmax"]["source"])
    notebook["slope"]["source"] = "def slope(f, x):\n    return TABLE[x]"
    notebook.add("TABLE = {}\nfor i in range(10**10): TABLE[3] = 6", after="test_double")
    graded = grade(impatient, bytes(notebook))
    assert [bool(verdict.doubt) for verdict in graded.verdicts] == [False, False, True]
    assert graded.notes[0].kind is NoteKind.SKIPPED and "line 2" in graded.notes[0].text
