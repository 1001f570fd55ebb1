"""Marks by hand, and every figure that they enter."""

import json
import subprocess
import zipfile

import nbformat
import pytest

from course_tools.errors import CourseError
from course_tools.grading.engine import Assignment
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.gradebook import OLD_COMMENT, open_gradebook
from course_tools.grading.record.standing import Standings
from tests.grading.classroom.tiny import column


def autograde(tiny):
    """What formgrader's Autograde button runs."""
    command = ["nbgrader", "autograde", "tiny", "--force"]
    subprocess.run(command, cwd=tiny.root / "assignments", check=True, capture_output=True)


def test_an_override_is_in_every_figure_and_is_said(tiny):
    tiny.grade({"one_1_71_tiny.ipynb": tiny.work(double="2", why="Because.")})
    tiny.mark("1", 4)
    tiny.mark("1", 2, cell="test_double")
    row = tiny.export()["1"]
    assert (row["auto_score"], row["score"]) == ("5", "9")
    assert "test_double, from 0 to 2" in row["notes"]
    assert tiny.table("canvas.csv")[1]["tiny"] == "9"
    report, feedback = tiny.page("report.html"), tiny.page("feedback/1.html")
    assert "5<small>changed by hand" in report and ">0%<" not in report
    assert "Your result is" not in report + feedback
    assert "The test gave 0. Your instructor changed it to 2." in feedback
    with zipfile.ZipFile(tiny.results / "canvas-feedback.zip") as archive:
        assert b"changed it to 2" in archive.read("one_1_71_tiny.ipynb")
    tiny.export(auto_only=True)
    assert tiny.table("canvas-auto-only.csv")[1]["tiny (automatic points)"] == "5"


@pytest.mark.parametrize("config_of_0_1", [False, True])
def test_formgraders_autograde_reopens_a_mark_only_if_its_answer_changed(tiny, config_of_0_1):
    if config_of_0_1:
        steps = [f"nbgrader.preprocessors.{s}" for s in ("SaveAutoGrades", "AssignLatePenalties")]
        with (tiny.root / "assignments/nbgrader_config.py").open("a") as config:
            config.write(f"\nc.Autograde.autograde_preprocessors = {steps}\n")
    tiny.grade({f"{key}.ipynb": tiny.work(square="0", why="Because.") for key in "ab"})
    for key in "ab":
        tiny.mark(key, 4, "Well put.")
        tiny.mark(key, 1, cell="test_square")
    (tiny.workspace.submitted("b") / "tiny.ipynb").write_bytes(tiny.work(square="0", why="No."))
    autograde(tiny)
    assert column(tiny.export(), "score") == {"a": "7", "b": ""}
    assert ["earlier version" in tiny.page(f"feedback/{key}.html") for key in "ab"] == [False, True]
    tiny.mark("b", 0)
    assert tiny.export()["b"]["score"] == "3"


def test_a_comment_on_a_replaced_answer_is_labelled_once_and_others_are_not(tiny):
    tiny.grade({"a.ipynb": tiny.work(why="First.")})
    tiny.mark("a", 1, "Say more.")
    with tiny.gradebook() as book:
        book.find_comment("square", "tiny", "tiny", "a").manual_comment = "Neat."
        book.db.commit()
    for why in ("Second.", "Third."):
        tiny.grade({"a.ipynb": tiny.work(why=why)})
    with tiny.gradebook() as book:
        comments = [book.find_comment(c, "tiny", "tiny", "a").comment for c in ("why", "square")]
    assert comments == [f"{OLD_COMMENT}Say more.", "Neat."]


def test_feedback_gives_the_true_reason_for_a_zero(tiny):
    notebook = json.loads(tiny.work())
    notebook["cells"][5]["source"] = "def square(x)\n    return x * x"
    assert tiny.grade({"a.ipynb": json.dumps(notebook)})["a"]["score"] == "2"
    page = tiny.page("feedback/a.html")
    assert "No answer to this question was found" in page
    assert "expected &#39;:&#39;" in page and "network" not in page


def test_a_failure_in_doubt_is_held_until_it_is_marked_and_stays_marked(tiny):
    notebook = json.loads(tiny.work())
    notebook["cells"][5]["source"] = 'def square(x):\n    f"{"a"}"\n    return x * x'
    row = tiny.grade({"a.ipynb": json.dumps(notebook)})["a"]
    if row["score"] != "5":  # a grader on Python 3.12 or later simply runs it
        assert (row["status"], row["score"]) == ("needs-manual", "")
        tiny.mark("a", 3, cell="test_square")
    tiny.edit("test_double", "assert double(2) == 4")
    assert tiny.grade()["a"]["score"] == "5"


def test_mathematics_in_an_answer_or_a_comment_is_typeset(tiny):
    tiny.grade({"a_1_71_tiny.ipynb": tiny.work(why="With $k=1$ it overfits.")})
    tiny.mark("1", 4, "Try $k=5$ <script>alert(1)</script>")
    tiny.export()
    page = tiny.page("feedback/1.html")
    assert page.count("<math") == 2 and "<script" not in page
    with zipfile.ZipFile(tiny.results / "canvas-feedback.zip") as archive:
        notebook = archive.read("a_1_71_tiny.ipynb").decode()
    assert "$k=1$" in notebook and "$k=5$" in notebook and "<script" not in notebook


@pytest.mark.parametrize("mark", [40, -1])
def test_a_mark_out_of_range_is_not_final(tiny, mark):
    tiny.grade({"a.ipynb": tiny.work(why="Because.")})
    tiny.mark("a", mark)
    row = tiny.export()["a"]
    assert row["score"] == "" and "above its maximum" in row["notes"]


def test_changed_points_are_not_exported_until_everyone_is_graded_again(tiny, capsys):
    tiny.grade({"a.ipynb": tiny.work(), "b.ipynb": tiny.work()})
    notebook = nbformat.read(tiny.source, 4)
    notebook.cells[6].metadata.nbgrader.points = 1
    nbformat.write(notebook, tiny.source)
    with pytest.raises(CourseError, match="Regrade first"):
        tiny.export()
    assert column(tiny.grade(student="a"), "score") == {"a": "3", "b": ""}
    assert column(tiny.grade({"a.ipynb": tiny.work()}), "score") == {"a": "3", "b": "3"}
    assert "b: 5 -> 3" in capsys.readouterr().out


def test_a_change_after_auto_only_is_announced_until_it_is_exported(tiny, capsys):
    tiny.grade({"a.ipynb": tiny.work(square="0", why="Because.")})
    tiny.export(auto_only=True)
    assert "changed" not in capsys.readouterr().out
    tiny.grade({"a.ipynb": tiny.work(why="Because.")})
    assert "a: 2 -> 5" in capsys.readouterr().out
    tiny.export(auto_only=True)
    capsys.readouterr()
    tiny.export(auto_only=True)
    assert "changed" not in capsys.readouterr().out


def test_reading_the_standings_changes_nothing(tiny):
    tiny.grade({"a/tiny.ipynb": tiny.work(), "a/timestamp.txt": "2026-10-03 17:00:00 UTC"})
    tiny.due()
    before, workspace = tiny.stored(), tiny.workspace
    assignment = Assignment.load(workspace.course.assignments, "tiny")
    with open_gradebook(workspace) as gradebook:
        [(standing, _)] = Standings(assignment, ClassRecord(workspace), gradebook)
    assert (standing.score, standing.penalty) == (0, 5)
    assert tiny.stored() == before


def test_formgraders_autograde_stores_no_score_from_a_broken_test(tiny):
    tiny.grade({"a.ipynb": tiny.work()})
    tiny.edit("test_square", "assert square(3) == 8")
    with pytest.raises(subprocess.CalledProcessError):
        autograde(tiny)
    with tiny.gradebook() as book:
        assert book.find_submission("tiny", "a").score == 5
