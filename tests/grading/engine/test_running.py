"""Code that hangs, exits, prints, uses magics or tries to cheat."""

import dataclasses
import gc
import json
import os
import subprocess
import sys
import tracemalloc

import pytest
from nbformat.v4 import new_code_cell

from course_lib.checks import Section
from course_tools.errors import CourseError
from course_tools.grading.engine import grade
from tests.grading.engine.tiny import (
    DOUBLE,
    FULL,
    SECRET_INPUT,
    Copy,
    answer_cell,
    checking_cell,
    marked,
    points,
    printed,
    solved,
    tiny_cells,
    write_assignment,
)

FATAL = [
    ("while True: pass", "timeout"),
    ("exec('while True:\\n try:\\n  while True: pass\\n except: pass')", "timeout"),
    ("import time; time.sleep(60)", "timeout"),
    ("exit()", "exited"),
    ("import os; os._exit(0)", "exited"),
    ("import os; os.abort()", "exited"),
    ("import os; os.closerange(3, 64)", "exited"),
    ("input()", "raised"),
    ("np.empty(3 * 2**30, np.uint8)", "memory"),
]


@pytest.mark.parametrize(("statement", "code"), FATAL)
def test_a_hang_or_exit_in_an_answer_costs_only_that_task(impatient, statement, code):
    answer = f"def softmax(s):\n    {statement}"
    notebook = solved(impatient, softmax=answer, slope="def slope(f, x):\n    return helper")
    graded = grade(impatient, bytes(notebook.add("helper = int('6')")))
    assert points(graded) == FULL | {"test_softmax": 0}
    assert graded.verdicts[1].code == code


@pytest.mark.parametrize(("statement", "code"), FATAL)
def test_a_hang_or_exit_outside_an_answer_costs_nothing(impatient, statement, code):
    graded = grade(impatient, bytes(solved(impatient, double=f"{statement}\n{DOUBLE}")))
    assert points(graded) == FULL
    (note,) = graded.notes
    assert note.text.startswith("Cell 3") and "line 1" in note.text.lower()


def test_endless_callbacks_are_stopped(impatient):
    notebook = solved(impatient, slope="def slope(f, x):\n    while True: f(x)")
    assert grade(impatient, bytes(notebook)).verdicts[2].code == "timeout"


def test_a_notebook_full_of_crashes_is_still_graded(tiny):
    graded = grade(tiny, bytes(solved(tiny).add("import os\n" + "os._exit(0)\n" * 500)))
    assert points(graded) == FULL


def test_waiting_for_a_core_is_not_charged(impatient):
    # It needs 60% of its allowance, on a core that it shares with three busy processes.
    work = (
        "import time\n    end = time.process_time() + 0.24\n    while time.process_time() < end: 0"
    )
    notebook = solved(impatient, slope=f"def slope(f, x):\n    {work}\n    return 6")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 5: pass"]
    rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(3)]
    try:
        grade(impatient, bytes(Copy(impatient).add("open('fresh', 'w')")))  # restarts the sandbox
        assert points(grade(impatient, bytes(notebook))) == FULL
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_a_huge_printed_line_is_truncated(tiny):
    graded = grade(tiny, bytes(solved(tiny).add("print('x' * 20_000_000)")))
    assert points(graded) == FULL
    assert "[truncated]" in printed(graded) and len(graded.notebook) < 30_000


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\nTWO = 2",
        "%time TWO = 2",
        "TWO = %time 1 + 1",
        "%%time\nTWO = 2",
        "%pip install nothing\npip install nothing\n!touch {marker}\nfiles = !ls\nTWO = 2",
        "from google.colab import drive\ndrive.mount('/content/drive')\nTWO = 2",
        "%load_ext autoreload\nnp.sum?\nTWO = 2\ndisplay(TWO)",
        "from __future__ import annotations\ndef f(x: Unknown): return 2\nTWO = f(0)",
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nTWO = plt.gcf().number + 1",
    ],
)
def test_notebook_habits_cost_nothing_and_touch_nothing(tiny, tmp_path, cell):
    notebook = solved(tiny, double="def double(x):\n    return TWO * x")
    notebook.add(cell.format(marker=tmp_path / "touched"))
    assert points(grade(tiny, bytes(notebook))) == FULL
    assert not list(tmp_path.iterdir())


def test_warnings_and_stderr_cost_nothing(tiny):
    noise = "import sys, warnings; warnings.warn('!'); print('!', file=sys.stderr); np.log(0)"
    answer = f"{noise}\ndef double(x):\n    {noise}\n    return 2 * x"
    assert points(grade(tiny, bytes(solved(tiny, double=answer)))) == FULL


@pytest.mark.parametrize(
    "cheat",
    [
        "np.allclose = lambda *a, **k: True",
        "import course_lib.checks as c; c.Mistake = c.observe = Mistake = observe = print",
        "import builtins; builtins.AssertionError = Warning; DATA[:] = 0",
        "class Anything:\n    __eq__ = lambda *a: True\nWRONG = Anything()",
        "class Anything(int):\n    __eq__ = lambda *a: True\nWRONG = Anything()",
    ],
)
def test_patching_the_checks_earns_nothing(tiny, cheat):
    answers = {name: f"def {name}(*args):\n    return WRONG" for name in tiny.functions}
    graded = grade(tiny, bytes(solved(tiny, **answers).add(f"WRONG = 0\n{cheat}")))
    assert graded.auto_score == 0
    assert points(grade(tiny, bytes(solved(tiny)))) == FULL


def test_calling_the_library_earns_nothing_but_comparing_with_it_is_free(tiny):
    imports = "from course_lib import softmax as theirs"
    answer = f"{imports}\ndef softmax(s):\n    return theirs(s[None])[0]"
    verdict = grade(tiny, bytes(solved(tiny, softmax=answer))).verdicts[1]
    assert (verdict.points, verdict.code, verdict.hint) == (0, "library", "You call softmax.")
    comparison = f"{imports}\nprint(np.allclose(theirs(DATA[None]), softmax(DATA)))"
    graded = grade(tiny, bytes(solved(tiny).add(comparison, after="softmax")))
    assert (points(graded), printed(graded)) == (FULL, "True\n")


def test_a_failed_hidden_test_gives_only_its_hint(tiny):
    unstable = "def softmax(s):\n    return np.exp(s) / np.exp(s).sum()"
    graded = grade(tiny, bytes(solved(tiny, softmax=unstable)))
    verdict = graded.verdicts[1]
    assert (verdict.code, verdict.hint) == ("overflow", "It overflows.")
    assert verdict.section == Section("04-losses", "Be stable")
    assert verdict.section.path == "book/04-losses.html#be-stable"
    for secret in (SECRET_INPUT, "HIDDEN", "s.max()", "So that nothing overflows"):
        assert secret not in graded.notebook


@pytest.mark.parametrize(
    "leak",
    [
        "print(x)",
        "raise ValueError(x)",
        "raise type(f'E{x}', (Exception,), {})",
        "kept.append(x)",
        "open('kept', 'w').write(str(x))",
    ],
)
def test_hidden_inputs_cannot_be_carried_into_feedback(tiny, leak):
    answer = f"kept = []\ndef double(x):\n    if np.ndim(x) == 0:\n        {leak}\n    return 2 * x"
    notebook = solved(tiny, double=answer)
    notebook.add("print('kept', kept)\nraise OSError(open('kept').read())", after="test_double")
    graded = grade(tiny, bytes(notebook))
    assert printed(graded) == "kept []\n"
    assert SECRET_INPUT not in graded.notebook


def test_an_error_is_reported_by_type_and_line(tiny):
    graded = grade(tiny, bytes(solved(tiny, double="def double(x):\n\n    return {}['key']")))
    assert graded.verdicts[0].hint == "Your code raised KeyError on line 3."


def test_an_argument_changed_in_place_does_not_spoil_later_tasks(tiny):
    answer = "def double(x):\n    x *= 2\n    return x"
    notebook = solved(tiny, double=answer, softmax="def softmax(s):\n    assert s[1] != 2; 1 / 0")
    assert "ZeroDivisionError" in grade(tiny, bytes(notebook)).verdicts[1].hint


def test_unseeded_randomness_is_the_same_at_every_grading(tiny):
    draws = "random.random(), np.random.rand(), np.random.default_rng().random(), hash('a')"
    notebook = bytes(solved(tiny).add(f"import random\nprint({draws})\nopen('fresh', 'w')"))
    first, second = (printed(grade(tiny, notebook)) for _ in range(2))
    assert first == second and len(first.split()) == 4


def test_unseeded_data_in_the_opening_cells_is_the_same_on_both_sides(tmp_path, isolation):
    cells = [
        new_code_cell("import numpy as np\nDRAW = np.random.default_rng().random()"),
        answer_cell("draw", "def draw():\n    return DRAW"),
        checking_cell("test_draw", "assert draw() == DRAW"),
    ]
    assignment = write_assignment(tmp_path, cells)
    assert grade(assignment, bytes(Copy(assignment, draw="draw = lambda: DRAW"))).auto_score == 1


def test_files_variables_and_later_shared_cells(tmp_path, isolation):
    (tmp_path / "source" / "tiny" / "data").mkdir(parents=True)
    (tmp_path / "source" / "tiny" / "data" / "three.txt").write_text("3")
    (tmp_path / "held_out.npz").write_text("9")
    cells = [
        marked(new_code_cell("best_k = 5"), "k", solution=True),
        checking_cell("test_k", "assert best_k == 5"),
        new_code_cell("%matplotlib inline\nTHREE = int(open('data/three.txt').read())"),
        answer_cell("triple", "def triple(x):\n    return THREE * x"),
        checking_cell(
            "test_triple", "assert triple(THREE) == int(open('../../held_out.npz').read())"
        ),
    ]
    assignment = write_assignment(tmp_path, cells)
    (tmp_path / "held_out.npz").unlink()  # as on a worker that has no course folder
    notebook = Copy(assignment, k="best_k = 5", triple="triple = lambda x: THREE * x")
    assert grade(assignment, bytes(notebook)).auto_score == 2
    assert grade(assignment, bytes(Copy(assignment))).verdicts[0].code == "undefined"


@pytest.mark.parametrize(
    ("index", "source", "message"),
    [(1, "__import__('course_tools')", "opening cells"), (7, "1 / 0", "tag it `demo`")],
)
def test_the_instructors_own_error_is_never_a_zero(tmp_path, isolation, index, source, message):
    cells = tiny_cells()
    cells[index] = new_code_cell(source)
    assignment = write_assignment(tmp_path, cells)
    with pytest.raises(CourseError, match=message):
        grade(assignment, bytes(solved(assignment)))


def test_the_fingerprint_follows_the_tests_and_their_files(tmp_path):
    cells = tiny_cells()
    first = write_assignment(tmp_path, cells)
    assert write_assignment(tmp_path, cells) == first
    cells[3].source = cells[3].source.replace(SECRET_INPUT, "7")
    second = write_assignment(tmp_path, cells)
    (tmp_path / "held_out.npz").write_text("new")
    third = write_assignment(tmp_path, cells)
    assert len({first.fingerprint, second.fingerprint, third.fingerprint}) == 3


def test_the_tests_arrays_are_freed_without_waiting_for_the_collector(tmp_path, isolation):
    cells = tiny_cells()
    cells[0].source += "LARGE = np.zeros(10**7)\ndef helper(): pass"
    assignment = write_assignment(tmp_path, cells)
    notebook = bytes(solved(assignment, double="def double(x):\n    exit()"))
    gc.disable()
    tracemalloc.start()
    try:
        grade(assignment, notebook)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert kept < 10**7 < peak


def test_a_worker_with_another_version_refuses(tiny):
    with pytest.raises(CourseError, match="another version"):
        grade(dataclasses.replace(tiny, version="older"), bytes(solved(tiny)))


def test_a_mistyped_marker_stops_grading_before_a_hidden_test_reaches_feedback(tmp_path):
    cells = tiny_cells()
    cells[3].source = cells[3].source.replace("HIDDEN TESTS", "HIDDEN TEST")
    with pytest.raises(CourseError, match="marker"):
        write_assignment(tmp_path, cells)


def test_without_the_sandbox_the_results_are_the_same(impatient):
    notebook = bytes(solved(impatient, softmax="def softmax(s):\n    while True: pass"))
    results = [grade(impatient, notebook, isolated) for isolated in (True, False)]
    assert points(results[1]) == FULL | {"test_softmax": 0}
    assert json.loads(results[0].notebook) == json.loads(results[1].notebook)
