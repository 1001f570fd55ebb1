"""Tests that give their verdict in another of nbgrader's ways are refused, never passed."""

import pytest

from course_tools.errors import CourseError
from course_tools.grading.engine import grade
from tests.grading.engine.tiny import FULL, points, solved, tiny_cells, write_assignment

pytestmark = pytest.mark.slow

WRONG = "def double(x):\n    return x"
HELPERS = """
import logging, os, sys, unittest, warnings
def mark(ok):
    if not ok:
        return 0
def complain(ok):
    if not ok:
        print("Wrong.", file=sys.stderr)
class Case(unittest.TestCase):
    def runTest(self):
        self.assertEqual(double(1), 2)
"""


def with_test(folder, source):
    cells = tiny_cells()
    cells[0].source += HELPERS
    cells[3].source = source
    return write_assignment(folder, cells)


@pytest.mark.parametrize(
    ("source", "feature"),
    [
        ("0.5", "partial score"),
        ("score = 0\nif double(1) == 2:\n    score += 1\nscore", "partial score"),
        ("None if double(1) == 2 else 0", "partial score"),
        ("mark(double(1) == 2)", "partial score"),
        ("complain(double(1) == 2)", "stderr"),
        ("if double(1) != 2:\n    sys.stderr.write('Wrong.')", "stderr"),
        ("if double(1) != 2:\n    logging.getLogger('test').error('Wrong.')", "stderr"),
        ("if double(1) != 2:\n    warnings.warn('Wrong.')", "stderr"),
        ("unittest.TextTestRunner().run(Case())", "stderr"),
        ("unittest.main(argv=[''], exit=False)", "stderr"),
        ("### AUTOTEST double(1)", "AUTOTEST"),
        ("### HASHED AUTOTEST double(1)", "AUTOTEST"),
        ("if os.getenv('NBGRADER_EXECUTION'):\n    assert double(1) == 2", "NBGRADER_EXECUTION"),
    ],
)
def test_these_are_refused_before_anything_runs(tmp_path, source, feature):
    with pytest.raises(CourseError, match=rf"cell 4 \(test_double\) .*{feature}"):
        with_test(tmp_path, source)


@pytest.mark.parametrize(
    ("source", "feature"),
    [
        ("float(double(1) == 2)", "partial score"),
        ("np.mean([double(1) == 2])", "partial score"),
        ("{False: 0}.get(double(1) == 2)", "partial score"),
        ("out = sys.stderr\nif double(1) != 2:\n    out.write('Wrong.')", "stderr"),
        ("say = logging.getLogger('test').error\nif double(1) != 2:\n    say('Wrong.')", "stderr"),
        ("from report import report\nreport(double(1) == 2)", "stderr"),
        ("!python check.py", "python check.py"),
    ],
)
def test_these_are_refused_when_they_happen(tmp_path, isolation, source, feature):
    (tmp_path / "source/tiny").mkdir(parents=True)
    report = "import warnings\ndef report(ok):\n    ok or warnings.warn('Wrong.')"
    (tmp_path / "source/tiny/report.py").write_text(report)
    assignment = with_test(tmp_path, source)
    for _ in range(2):  # a warning or a logger may behave otherwise for the second student
        with pytest.raises(CourseError, match=rf"cell 4 \(test_double\) .*{feature}"):
            grade(assignment, bytes(solved(assignment, double=WRONG)))


@pytest.mark.parametrize(
    "source",
    [
        "np.testing.assert_allclose(double(1), 2)",
        "Case().runTest()",
        "assert double(1) == 2\ndouble(3)",
        "assert double(1) == 2\nlen(DATA);  # no score",
        "assert double(1) == 2\nDATA",
        "stderr = np.log(0) + np.mean([])\nassert double(1) == 2\nprint('Good.')",
        "assert unittest.TextTestRunner(sys.stdout).run(Case()).wasSuccessful()",
        "if double(1) != 2:\n    sys.exit('Wrong.')",
    ],
)
def test_innocent_tests_keep_working(tmp_path, isolation, source):
    assignment = with_test(tmp_path, source)
    assert points(grade(assignment, bytes(solved(assignment)))) == FULL
    assert grade(assignment, bytes(solved(assignment, double=WRONG))).verdicts[0].points == 0
