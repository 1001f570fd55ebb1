"""Right answers from students with unusual but ordinary habits. None may lose a point."""

import copy
import json

import pytest
from nbformat.v4 import new_code_cell

from course_tools.grading.engine import grade, inspect
from tests.grading.engine.tiny import (
    DOUBLE,
    FULL,
    SOFTMAX,
    Copy,
    points,
    solved,
    tiny_cells,
    write_assignment,
)

pytestmark = pytest.mark.slow

WRONG_DOUBLE = "def double(x):\n    return x"
SERIES = """class Series:
    def __init__(self, values): self.values = values
    def __array__(self, dtype=None, copy=None): return self.values
"""
TIMED = """import functools, time
def timed(f):
    @functools.wraps(f)
    def wrapper(*args):
        print(time.perf_counter())
        return f(*args)
    return wrapper
"""


def failures(assignment, notebook):
    graded = grade(assignment, bytes(notebook))
    return [(verdict.hint, graded.notes) for verdict in graded.verdicts if not verdict.passed]


def returning(expression, before=""):
    return f"{before}\n" + SOFTMAX.replace("e / e.sum()", expression)


@pytest.mark.parametrize(
    "softmax",
    [
        returning("np.matrix(e / e.sum())"),
        returning("np.ma.masked_invalid(e) / e.sum()"),
        returning("(e / e.sum()).astype(np.longdouble)"),
        returning("deque(e / e.sum())", "from collections import deque"),
        returning("Series(e / e.sum())", SERIES),
        f"{TIMED}@timed\n{SOFTMAX}",
        f"@np.errstate(all='ignore')\n{SOFTMAX}",
        returning(
            "e / e.sum() + np.exp(np.log(0))", "import warnings as w; w.simplefilter('error')"
        ),
    ],
)
def test_decorators_and_kinds_of_array(tiny, softmax):
    assert failures(tiny, solved(tiny, softmax=softmax)) == []


@pytest.mark.parametrize("scratch", ["DATA *= 0", "DATA = None", "del DATA", "observe = 3"])
def test_the_tests_keep_their_own_data(tiny, scratch):
    assert failures(tiny, solved(tiny).add(scratch)) == []


@pytest.mark.parametrize("where", ["added", "slope", "test_slope"])
def test_a_helper_may_be_defined_further_down(tiny, where):
    helpers = "\nimport operator as op\nTWO = 2\ndef twice(x):\n    return op.mul(TWO, x)"
    notebook = solved(tiny, double="def double(x):\n    return twice(x)")
    if where == "added":
        notebook.add(helpers, after="why")
    else:
        notebook[where]["source"] += helpers
    assert failures(tiny, notebook) == []


def test_a_definition_further_down_never_displaces_one_above(tiny):
    notebook = solved(tiny, double="TWO = 2\ndef double(x):\n    return sum([TWO * x])")
    notebook.add("TWO = 3\ndef sum(x): return 0", after="test_slope")
    assert failures(tiny, notebook) == []


def test_an_answer_may_use_what_a_demo_cell_imports(tmp_path, isolation):
    cells = tiny_cells()
    cells[7].source = "import matplotlib.pyplot as plt\nfrom functools import partial\n1 / 0"
    assignment = write_assignment(tmp_path, cells)
    slope = "def slope(f, x):\n    plt.plot([x]); plt.show()\n    return partial(f, x)() - x"
    assert failures(assignment, solved(assignment, slope=slope)) == []


@pytest.mark.parametrize("kind", ["raw", "markdown"])
def test_an_old_attempt_kept_as_text_is_not_run(tiny, kind):
    notebook = solved(tiny)
    old = copy.deepcopy(notebook["double"]) | {"source": WRONG_DOUBLE, "cell_type": kind}
    notebook.cells.insert(3, old)
    assert failures(tiny, notebook) == []


def test_an_answer_typed_below_its_test_counts(tiny):
    notebook = solved(tiny, double=Copy(tiny)["double"]["source"])
    assert failures(tiny, notebook.add(DOUBLE, after="test_double")) == []


def test_the_answer_shown_is_the_one_that_was_graded(tiny):
    graded = grade(tiny, bytes(solved(tiny).add(WRONG_DOUBLE, after="test_double")))
    cells = json.loads(graded.notebook)["cells"]
    shown = [c["source"] for c in cells if c["metadata"].get("nbgrader", {}).get("solution")]
    assert (points(graded), shown[0]) == (FULL, DOUBLE)


def test_slow_experiments_cost_nothing(impatient):
    notebook = solved(impatient, slope="def slope(f, x):\n    return SIX")
    experiments = "total = sum(i for i in range(10**10))\n" * 6
    assert failures(impatient, notebook.add(f"{experiments}SIX = 6", after="test_double")) == []


@pytest.mark.parametrize("stripped", [False, True])
def test_a_notebook_from_an_older_kit_is_graded_alike(tiny, tmp_path, stripped):
    cells = tiny_cells()
    cells[0].source += "EXTRA = 1"
    cells[1].source += "\n\nReturn twice the input."
    cells[2].source = cells[2].source.replace(":\n", ':\n    """Twice x."""\n', 1)
    cells[3].source = f"assert double(EXTRA) == 2\n{cells[3].source}"
    cells[11].source = "## Why\n\nWhy is the largest score subtracted?"
    cells.insert(4, new_code_cell("print(double(2))", metadata={"tags": ["demo"]}))
    reworded = write_assignment(tmp_path, cells)
    notebook = solved(tiny)
    if stripped:
        notebook.cells = [cell | {"id": None, "metadata": {}} for cell in notebook.cells]
    graded = grade(reworded, bytes(notebook))
    assert points(graded) == FULL and graded.written[0].text.endswith("It would overflow.")
    assert not inspect(reworded, bytes(notebook)).untouched
