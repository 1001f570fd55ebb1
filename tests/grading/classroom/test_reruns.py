"""Running again never changes a grade, or keeps a stale one, without saying so."""

import pytest

from course_tools.errors import CourseError
from course_tools.grading import batch, commands
from course_tools.grading.engine import grade
from course_tools.grading.intake import storing
from tests.grading.classroom.tiny import column

pytestmark = pytest.mark.slow

STRICTER = "assert square(3) == 9 and square(4) == 16"


def test_a_changed_final_score_is_announced_once_and_stays_on_record(tiny, capsys):
    tiny.grade({"a.ipynb": tiny.work(square="9"), "b.ipynb": tiny.work()})
    assert "changed" not in capsys.readouterr().out
    tiny.edit("test_square", STRICTER)
    assert column(tiny.grade(), "previous_score") == {"a": "5", "b": ""}
    assert "a: 5 -> 2" in capsys.readouterr().out
    assert column(tiny.export(), "previous_score") == {"a": "5", "b": ""}
    assert "changed" not in capsys.readouterr().out
    assert "was 5" in tiny.page("report.html")


def test_a_score_that_is_no_longer_final_is_announced(tiny, capsys):
    tiny.grade({"a.ipynb": tiny.work()})
    tiny.grade({"a.ipynb": tiny.work(why="Because.")})
    assert "a: 5 -> not final" in capsys.readouterr().out


def test_an_override_is_reopened_only_if_a_corrected_test_disagrees_with_the_old(tiny):
    tiny.edit("test_square", STRICTER)
    tiny.grade({"a.ipynb": tiny.work(square="9"), "b.ipynb": tiny.work(square="0")})
    for student in "ab":
        tiny.mark(student, 1, cell="test_square")
    tiny.edit("test_square", "assert square(3) == 9")
    grades = tiny.grade()
    assert column(grades, "score") == {"a": "", "b": "3"}
    assert "Resolve" in grades["a"]["notes"]
    tiny.export(auto_only=True)
    assert [row["Student"] for row in tiny.table("canvas-auto-only.csv")[1:]] == ["b"]
    with tiny.gradebook() as book:
        assert book.find_grade("test_square", "tiny", "tiny", "a").manual_score == 1


def test_a_broken_test_changes_no_score(tiny):
    before = tiny.grade({"a.ipynb": tiny.work()})
    tiny.edit("test_square", "assert sqaure(3) == 9")
    with pytest.raises(CourseError, match="your own solution fails test_square"):
        tiny.grade()
    assert tiny.grades() == before
    tiny.edit("test_square", "assert square(3) == 9")
    assert tiny.export() == before


def grade_or_fail(assignment, data, *options):
    return 1 / 0 if b"No." in data else grade(assignment, data, *options)


def failing(*arguments):
    raise OSError("No space left on device")


def test_a_mark_is_reopened_when_the_new_file_is_graded_at_the_second_try(tiny):
    tiny.grade({"a.ipynb": tiny.work(why="Because.")})
    tiny.mark("a", 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batch, "grade", grade_or_fail)
        assert tiny.grade({"a.ipynb": tiny.work(why="No.")})["a"]["status"] == "needs-attention"
    assert tiny.grade()["a"]["status"] == "needs-manual"


def test_a_student_can_go_back_to_an_earlier_file_in_canvas(tiny):
    first = {"a_1_71_tiny.ipynb": tiny.work()}
    second = {"a_1_72_tiny-1.ipynb": tiny.work(square="0")}
    third = {"a_LATE_1_73_tiny-2.ipynb": tiny.work()}
    rows = [tiny.grade(files)["1"] for files in (first, second, third, second)]
    assert [row["score"] for row in rows] == ["5", "2", "5", "5"]
    assert rows[-1]["late"] == "late"


def test_a_rehearsal_stopped_while_collecting_is_not_taken_for_a_real_class(tiny):
    commands.sample("tiny", tiny.root / "sample.zip", students=2)
    fill = storing._fill
    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(storing, "_fill", lambda *args, **named: failing(fill(*args, **named)))
        tiny.grade(tiny.root / "sample.zip")
    assert list(tiny.grade({"a.ipynb": tiny.work()})) == ["a"]


def test_a_stop_while_files_are_being_replaced_loses_neither_id_nor_mark(tiny):
    folder = "Student One_51_assignsubmission_file"
    tiny.grade({f"{folder}/tiny.ipynb": tiny.work(square="0", why="Because.")})
    tiny.mark("moodle-51", 4)
    newer = {f"{folder}/tiny.ipynb": tiny.work(why="Because.")}
    move = storing.shutil.move
    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(storing.shutil, "move", lambda *arguments: failing(move(*arguments)))
        tiny.grade(newer)
    sheet = "Identifier,Full name,Email address\nParticipant 51,Student One,one@example.org\n"
    assert column(tiny.grade(newer, roster=tiny.file("w.csv", sheet)), "score") == {
        "moodle-51": "9"
    }


def test_a_moodle_groups_number_is_not_taken_for_a_students(tiny):
    roster = tiny.file("w.csv", "Identifier,Full name\nParticipant 3,Student One\n")
    with pytest.raises(CourseError, match="groups' submissions"):
        tiny.grade({"Group B_3_assignsubmission_file/a.ipynb": tiny.work()}, roster=roster)


def test_progress_and_a_short_summary_are_shown(tiny, capsys):
    tiny.grade({"a.ipynb": tiny.work(), "b.ipynb": b"{", "c.ipynb": tiny.work(why="Because.")})
    shown = capsys.readouterr()
    assert "3/3" in shown.err
    assert shown.out.startswith("tiny: 1 graded, 1 needs-manual, 1 needs-attention\n  b: ")
    tiny.grade(tiny.file("mended.ipynb", tiny.work()), student="b")
    assert "b has 5 automatic points: graded." in capsys.readouterr().out


def test_a_mended_pdf_is_named_because_canvas_cannot_route_its_feedback(tiny, capsys):
    tiny.grade({"a_1_71_tiny.pdf": b"%PDF"})
    tiny.grade(tiny.file("mended.ipynb", tiny.work()), student="1")
    tiny.mark("1", 4)  # the PDF may hold the written answer
    tiny.export()
    assert "from feedback/ yourself for 1." in capsys.readouterr().out
