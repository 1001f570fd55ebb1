"""An answer gets one verdict, in Jupyter and in the grader, whatever is installed.

SciPy is installed beside these tests. `absentpy` stands for SciPy on a machine without it.
"""

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from course_tools.errors import CourseError
from course_tools.grading.engine import grade, packages
from tests.grading.engine.tiny import (
    FULL,
    SOFTMAX,
    Copy,
    answer_cell,
    checking_cell,
    marked,
    points,
    solved,
    tiny_cells,
    write_assignment,
)

pytestmark = pytest.mark.slow

SETUP = """\
import numpy as np
from course_lib.checks import Check, Section, allow_packages
allow_packages("numpy")
"""
TEST = """\
with Check(sigmoid, Section("04-losses", "Softmax and cross-entropy")) as check:
    check(np.log([1.0, 3.0])).equals([0.5, 0.75])"""
OWN = "def sigmoid(x):\n    return 1 / (1 + np.exp(-x))"
BORROWED = "def sigmoid(x):\n    return expit(x)"
IMPORT = "from scipy.special import expit"

# Each is a cell that the student adds, and then the answer's cell.
FORBIDDEN = {
    "at the top of the cell": ("", f"{IMPORT}\n{BORROWED}"),
    "in another cell": (IMPORT, BORROWED),
    "inside the function": ("", f"def sigmoid(x):\n    {IMPORT}\n    return expit(x)"),
    "as a module": ("import scipy.special as sp", "def sigmoid(x):\n    return sp.expit(x)"),
    "with a star": ("from scipy.special import *", BORROWED),
    "with a fallback": (
        f"try:\n    {IMPORT}\nexcept ImportError:\n    expit = lambda x: 1 / (1 + np.exp(-x))",
        BORROWED,
    ),
    "with a fallback inside": (
        "",
        f"def sigmoid(x):\n    try:\n        {IMPORT}\n        return expit(x)\n"
        "    except ImportError:\n        return 1 / (1 + np.exp(-x))",
    ),
    "through helpers": (
        f"def outer(x):\n    return [Inner().of(v) for v in x]\n{IMPORT}\n"
        "class Inner:\n    def of(self, v):\n        return expit(v)",
        "def sigmoid(x):\n    return outer(x)",
    ),
    "under another name": (
        f"{IMPORT}\ntheirs = expit\nexpit = None",
        "def sigmoid(x):\n    return theirs(x)",
    ),
    "through a constant": (
        f"{IMPORT}\nONE = 2 * expit(0)",
        "def sigmoid(x):\n    return ONE / (1 + np.exp(-x))",
    ),
    "by importlib": (
        "import importlib",
        "def sigmoid(x):\n    return importlib.import_module('scipy.special').expit(x)",
    ),
    "in place of the answer": ("", f"{OWN}\nfrom scipy.special import expit as sigmoid"),
}
HARMLESS = {
    "unused": ("", f"{IMPORT}\n{OWN}"),
    "on one line with another": (
        "",
        "import scipy, math\ndef sigmoid(x):\n    return 1 / (1 + math.e**-x)",
    ),
    "compared with": ("", f"{IMPORT}\n{OWN}\nprint(sigmoid(1) - expit(1))"),
    "a variable named as the argument": (f"{IMPORT}\nx = expit(1)", OWN),
    "replaced by the student's own": (f"{IMPORT}\n{OWN.replace('sigmoid', 'expit')}", BORROWED),
    "a variable that is reused": (
        f"t = 1\nUNIT = t\n{IMPORT}\nt = expit(3)",
        "def sigmoid(x):\n    return UNIT / (1 + np.exp(-x))",
    ),
    "beside NumPy under one try": (
        "try:\n    import numpy as np\n    import scipy\nexcept ImportError:\n    pass",
        OWN,
    ),
    "an unused star": ("from math import *\nfrom scipy import *", OWN.replace("np.exp(", "e**(")),
    "plots": ("import matplotlib.pyplot as plt\nfrom IPython.display import display", OWN),
}
CASES = FORBIDDEN | HARMLESS
each_package = pytest.mark.parametrize("package", ["scipy", "absentpy"])


def sigmoid_assignment(folder, setup=SETUP, solution=OWN):
    cells = [marked(new_code_cell(setup), "setup"), answer_cell("sigmoid", solution)]
    return write_assignment(folder, [*cells, checking_cell("test_sigmoid", TEST)])


def verdict_on(assignment, added, answer):
    notebook = Copy(assignment, sigmoid=answer).add(added)
    (verdict,) = grade(assignment, bytes(notebook)).verdicts
    return verdict


def last_errors(*sources, folder=None):
    """Run cells in a real kernel, going on after errors as nbgrader does."""
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    NotebookClient(notebook, allow_errors=True).execute(cwd=folder)
    return [
        next((output.evalue for output in cell.outputs if output.output_type == "error"), None)
        for cell in notebook.cells
    ]


@pytest.fixture(scope="module")
def sigmoid(tmp_path_factory, isolation):
    return sigmoid_assignment(tmp_path_factory.mktemp("assignments"))


@each_package
@pytest.mark.parametrize("case", CASES)
def test_the_grader_s_verdict(sigmoid, case, package):
    verdict = verdict_on(sigmoid, *(cell.replace("scipy", package) for cell in CASES[case]))
    assert verdict.code == ("package" if case in FORBIDDEN else None)
    assert (f"`{package}`" in verdict.hint) == (case in FORBIDDEN)
    assert not verdict.doubt


@each_package
def test_the_visible_check_gives_the_same_verdicts(package):
    fresh = "%reset -f\nget_ipython().history_manager.reset()"
    cells = [
        cell.replace("scipy", package)
        for added, answer in CASES.values()
        for cell in (fresh, SETUP, added, answer, TEST)
    ]
    hints = dict(zip(CASES, last_errors(*cells)[4::5], strict=True))
    assert {case for case, hint in hints.items() if hint} == set(FORBIDDEN)
    assert all(f"the package `{package}`" in hints[case] for case in FORBIDDEN), hints


def test_the_visible_check_follows_a_student_who_mends_the_answer(tmp_path):
    (tmp_path / "theirs.py").write_text(IMPORT)
    (tmp_path / "script.py").write_text(f"{IMPORT} as logistic")
    (tmp_path / "mine.py").write_text(f"import numpy as np\n{OWN.replace('sigmoid', 'expit')}")
    steps = [
        (f"{IMPORT}\n{BORROWED}", False),  # above the opening cell
        (OWN, True),
        (f"%%time\n{BORROWED}", False),
        ("from mine import expit", True),
        ("from theirs import expit", False),
        ("%run script.py\ndef sigmoid(x):\n    return logistic(x)", False),
        (SETUP.replace('"numpy"', '"numpy", "scipy"'), True),
    ]
    cells = [cell for source, _ in steps for cell in (source, TEST)]
    errors = last_errors(cells[0], SETUP, *cells[1:], folder=tmp_path)[2::2]
    assert [error is None for error in errors] == [passes for _, passes in steps]
    assert all("`scipy`" in error for error in errors if error)


def test_only_the_task_that_uses_a_package_fails(tiny):
    softmax = "from scipy.special import softmax as theirs\ndef softmax(s):\n    return theirs(s)"
    assert points(grade(tiny, bytes(solved(tiny, softmax=softmax)))) == FULL | {"test_softmax": 0}
    unused = f"import absentpy\n{SOFTMAX}"
    graded = grade(tiny, bytes(solved(tiny, softmax=unused)))
    assert (points(graded), graded.notes) == (FULL, ())


@pytest.mark.parametrize(
    ("setup", "solution"),
    [
        (SETUP.replace('"numpy"', '"numpy", "scipy"'), OWN),
        (SETUP.replace('allow_packages("numpy")', "import scipy"), OWN),
        (
            SETUP.replace('allow_packages("numpy")', ""),
            BORROWED.replace(":\n", f":\n    {IMPORT}\n"),
        ),
    ],
    ids=["named", "in the opening cell", "in the solution"],
)
def test_an_assignment_may_allow_a_package(tmp_path, isolation, setup, solution):
    assignment = sigmoid_assignment(tmp_path, setup, solution)
    assert verdict_on(assignment, IMPORT, BORROWED).passed
    assert verdict_on(assignment, "from tqdm import tqdm as expit", BORROWED).code == "package"


@pytest.mark.parametrize("line", ['allow_packages("absentpy")', "import absentpy"])
def test_a_missing_allowed_package_stops_grading(tmp_path, line):
    with pytest.raises(CourseError, match="`absentpy`, which is not installed"):
        sigmoid_assignment(tmp_path, SETUP.replace('allow_packages("numpy")', line))


def test_a_package_that_only_a_hidden_test_needs_must_be_there_too(tmp_path):
    cells = [new_code_cell(SETUP), answer_cell("sigmoid", OWN)]
    with pytest.raises(CourseError, match="`absentpy`, which is not installed"):
        write_assignment(tmp_path, [*cells, checking_cell("t", "sigmoid(0)", "import absentpy")])


def test_an_instructor_s_optional_import_and_own_module_need_no_installing(tmp_path, isolation):
    (tmp_path / "source/tiny").mkdir(parents=True)
    (tmp_path / "source/tiny/given.py").write_text("TWO = 2")
    cells = tiny_cells()
    cells[0].source += "import given\ntry:\n    import absentpy\nexcept ImportError:\n    pass"
    assignment = write_assignment(tmp_path, cells)
    notebook = solved(assignment, double="def double(x):\n    return given.TWO * x")
    assert points(grade(assignment, bytes(notebook))) == FULL


@pytest.mark.parametrize("names", ['"scikit-learn"', "*NAMES", "name"])
def test_names_that_cannot_be_read_are_refused(tmp_path, names):
    with pytest.raises(CourseError, match="write out each name"):
        sigmoid_assignment(tmp_path, SETUP.replace('"numpy"', names))


@pytest.mark.parametrize(("allowed", "matters"), [('"numpy"', False), ('"scipy"', True)])
def test_only_an_allowed_package_s_version_calls_for_regrading(
    tmp_path, monkeypatch, allowed, matters
):
    setup = SETUP.replace('"numpy"', allowed)
    before = sigmoid_assignment(tmp_path, setup).fingerprint
    version = packages.version
    monkeypatch.setattr(packages, "version", lambda n: "99" if n == "scipy" else version(n))
    assert (sigmoid_assignment(tmp_path, setup).fingerprint != before) == matters
