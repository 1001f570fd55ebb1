"""After the first run: mended files, corrected tests, late work and rehearsals."""

import subprocess

import nbformat
import pytest

from course_tools.assignments.release import release
from course_tools.errors import CourseError
from course_tools.grading import commands
from tests.grading.classroom.tiny import column


def modified(tiny, student):
    return tiny.workspace.autograded(student).stat().st_mtime_ns


def test_a_mended_file_touches_no_one_else_and_outlasts_the_first_download(tiny, capsys):
    broken = tiny.work()[:100]
    download = tiny.zip({"a_1_71_tiny.ipynb": tiny.work(), "b_LATE_2_72_tiny.ipynb": broken})
    original = download.read_bytes()
    tiny.grade(download)
    before = modified(tiny, "1")

    grades = tiny.grade(tiny.file("mended.ipynb", tiny.work()), student="2")
    assert column(grades, "score") == {"1": "5", "2": "5"}
    assert grades["2"]["late"] == "late"
    assert tiny.grade(download) == grades
    assert "Skipped 2 unchanged" in capsys.readouterr().out
    assert modified(tiny, "1") == before
    assert download.read_bytes() == original
    assert [path.read_bytes() for path in tiny.workspace.receipts.glob("replaced/2/*")] == [broken]


def test_a_corrected_test_regrades_and_keeps_marks_and_comments(tiny):
    tiny.grade({"a.ipynb": tiny.work(square="9", why="Because.")})
    tiny.mark("a", 3, comment="Well put.")
    assert tiny.export()["a"]["score"] == "8"

    tiny.edit("test_square", "assert square(3) == 9 and square(4) == 16")
    with pytest.raises(CourseError, match="Regrade first"):
        tiny.export()
    row = tiny.grade()["a"]
    assert (row["status"], row["auto_score"], row["score"]) == ("graded", "2", "5")
    assert "Well put." in tiny.page("feedback/a.html")


def test_a_mark_is_reopened_only_if_the_answer_it_was_given_for_changes(tiny):
    tiny.grade({f"{name}.ipynb": tiny.work(square="0", why="Because.") for name in "ab"})
    tiny.mark("a", 3)
    tiny.mark("b", 3)
    grades = tiny.grade({"a.ipynb": tiny.work(why="Because."), "b.ipynb": tiny.work(why="No.")})
    assert column(grades, "score") == {"a": "8", "b": ""}
    with tiny.gradebook() as book:
        assert book.find_grade("why", "tiny", "tiny", "b").manual_score == 3


def test_an_old_score_is_not_exported_for_a_newer_file(tiny):
    tiny.grade({"a.ipynb": tiny.work(), "b.ipynb": tiny.work()})
    (tiny.workspace.submitted("a") / "tiny.ipynb").write_bytes(tiny.work(square="0"))
    assert column(tiny.export(), "score") == {"a": "", "b": "5"}
    assert column(tiny.grade({"b.ipynb": b"{"}), "score") == {"a": "2", "b": ""}
    assert column(tiny.grade({"a.ipynb": b"{"}), "score") == {"a": "", "b": ""}
    assert not (tiny.results / "canvas.csv").exists()


def test_due_dates_extensions_and_penalties_are_nbgraders(tiny):
    with (tiny.root / "assignments/nbgrader_config.py").open("a") as config:
        config.write('\nc.LateSubmissionPlugin.penalty_method = "zero"\n')
    with tiny.gradebook() as book:
        book.add_assignment("tiny", duedate="2026-10-02 12:00:00 UTC")
    roster = "id,submitted at\na,2026-10-02 15:30+02:00\nb,2026-10-02 13:30+02:00\n"
    files = {"a.ipynb": tiny.work(why="Because."), "b.ipynb": tiny.work()}
    tiny.grade(files, roster=tiny.file("roster.csv", roster))
    tiny.mark("a", 4)
    grades = tiny.export()
    assert column(grades, "late") == {"a": "1 h 30 min late", "b": ""}
    assert column(grades, "score") == {"a": "0", "b": "5"}
    assert grades["a"]["late_penalty"] == "9"

    with tiny.gradebook() as book:
        book.grant_extension("tiny", "a", hours=2)
    row = tiny.export()["a"]
    assert (row["late"], row["score"]) == ("", "9")


def test_nbgraders_own_commands_agree_and_can_be_exported(tiny):
    ours = tiny.grade({"a.ipynb": tiny.work(double="2"), "b.ipynb": tiny.work(why="Because.")})
    tiny.workspace.submitted("c").mkdir(parents=True)
    (tiny.workspace.submitted("c") / "tiny.ipynb").write_bytes(tiny.work(double="2"))
    command = ["nbgrader", "autograde", "tiny", "--force"]
    subprocess.run(command, cwd=tiny.root / "assignments", check=True, capture_output=True)
    assert tiny.export() == ours | {"c": ours["a"] | {"student_id": "c"}}
    assert "Your result is" in tiny.page("feedback/c.html")


def add_a_test(tiny):
    notebook = nbformat.read(tiny.source, 4)
    cell = nbformat.v4.new_code_cell("assert square(0) == 0")
    cell.metadata.nbgrader = dict(notebook.cells[6].metadata.nbgrader, grade_id="added")
    notebook.cells.insert(7, cell)
    nbformat.write(notebook, tiny.source)


def test_adding_a_cell_after_grading_is_refused_and_loses_nothing(tiny):
    tiny.grade({"a.ipynb": tiny.work()})
    add_a_test(tiny)
    with pytest.raises(CourseError, match="ties marks to cells"):
        tiny.grade()
    with tiny.gradebook() as book:
        assert book.find_submission("tiny", "a").score == 5


def test_a_rehearsal_is_varied_and_leaves_no_trace_in_the_real_class(tiny):
    sample = tiny.root / "sample.zip"
    commands.sample("tiny", sample, students=30)
    grades = tiny.grade(sample, jobs=2)
    assert len(grades) == 30
    assert set(column(grades, "status").values()) == {"graded", "needs-manual", "needs-attention"}
    assert set(column(grades, "auto_score").values()) == {"", "0", "2", "3", "5"}

    assert list(tiny.grade({"a.ipynb": tiny.work()})) == ["a"]
    with tiny.gradebook() as book:
        assert [student.id for student in book.students] == ["a"]
    with pytest.raises(CourseError, match="Rehearse in another course"):
        tiny.grade(sample)
    assert list(tiny.export()) == ["a"]


def test_a_rehearsal_does_not_freeze_the_assignment(tiny):
    commands.sample("tiny", tiny.root / "sample.zip", students=1)
    tiny.grade(tiny.root / "sample.zip")
    add_a_test(tiny)
    with pytest.raises(CourseError, match="run `course grade tiny`"):
        release(tiny.workspace.course, "tiny")
    assert set(column(tiny.grade(), "auto_max").values()) == {"8"}
    assert release(tiny.workspace.course, "tiny").is_file()


def test_a_sample_never_overwrites_a_real_download(tiny):
    with pytest.raises(CourseError, match="not a made-up class"):
        commands.sample("tiny", tiny.zip({"a.ipynb": tiny.work()}))
