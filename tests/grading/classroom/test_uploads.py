"""An upload means the same in the LMS."""

import pytest

from course_tools.errors import CourseError


def gradebook(tiny, columns):
    titles, maximums = ",".join(columns), ",".join(f'"{each}"' for each in columns.values())
    header = f"Student,ID,Section,{titles},Final Score\n"
    return tiny.roster(f"{header}    Points Possible,,,{maximums},(read only)\nOne,1,A\n")


@pytest.mark.parametrize(
    ("columns", "title", "uploaded"),
    [
        ({"Essay (6)": "10.00", "Tiny (7)": "90.00"}, "Tiny (7)", ["90", "50"]),
        ({"Essay (6)": "10.00", "Tiny (7)": ""}, "Tiny (7)", ["9", "5"]),
        ({"Tiny (7)": "90.000"}, "Tiny (7)", ["90", "50"]),
        ({"Essay (6)": "10,00", "Week 1: tiny (7)": "4,50"}, "tiny", ["4.5", "2.5"]),
        ({"Essay (6)": "1,800.00", "Week 1 (7)": "1,800.00"}, "tiny", ["1800", "1000"]),
    ],
)
def test_canvas_gets_scores_out_of_its_own_points(tiny, columns, title, uploaded):
    tiny.grade({"one_1_71_tiny.ipynb": tiny.work()}, roster=gradebook(tiny, columns))
    assert [row[title] for row in tiny.table("canvas.csv")] == uploaded
    tiny.export(auto_only=True)
    rows = tiny.table("canvas-auto-only.csv")
    out_of, score = (row["tiny (automatic points)"] for row in rows)
    assert score == out_of == (uploaded[0] if all(columns.values()) else "5")


def test_canvas_gets_nothing_until_its_column_is_known(tiny, capsys):
    roster = gradebook(tiny, {"Essay (6)": "10", "Week 1 (7)": "90"})
    tiny.grade({"one_1_71_tiny.ipynb": tiny.work()}, roster=roster)
    assert '--column "TITLE"`. The gradebook has: Essay, Week 1' in capsys.readouterr().out
    assert not (tiny.results / "canvas.csv").exists()
    with pytest.raises(CourseError, match="not one assignment"):
        tiny.export(column="Week 2")
    tiny.export(column="week 1")
    tiny.grade()
    assert [row["Week 1 (7)"] for row in tiny.table("canvas.csv")] == ["90", "50"]


def test_moodle_gets_its_own_time_of_the_last_grade_back(tiny):
    time = "Monday, 5 October 2026, 9:15 AM"
    sheet = f'Identifier,Last modified (grade)\nParticipant 1,"{time}"\nParticipant 2,-\n'
    files = {f"A_{n}_assignsubmission_file/a.ipynb": tiny.work() for n in (1, 2)}
    tiny.grade(files, roster=tiny.roster(sheet))
    assert [row["Last modified (grade)"] for row in tiny.table("moodle.csv")] == [time, "-"]


def test_a_score_that_moodle_cannot_take_is_named(tiny, capsys):
    tiny.grade({"A_1_assignsubmission_file/a.ipynb": tiny.work()})
    tiny.grade(tiny.file("sent.ipynb", tiny.work()), student="guest")
    assert "Enter the score yourself for guest." in capsys.readouterr().out
