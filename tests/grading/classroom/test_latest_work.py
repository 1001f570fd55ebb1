"""The latest work wins, and the right download repairs the wrong one."""

import pytest

from course_tools.errors import CourseError
from course_tools.grading.intake import collect
from tests.grading.classroom.test_intake import zipped
from tests.grading.classroom.tiny import column

pytestmark = pytest.mark.slow

OTHER = b'{"cells": [{"cell_type": "code", "source": "def vote(x): pass"}]}'
MOODLE = "Student One_51_assignsubmission_file/tiny.ipynb"


def scores(tiny, *downloads):
    return [next(iter(tiny.grade(each).values()))["score"] for each in downloads]


def test_canvass_later_upload_stays_whatever_the_order_and_form(tiny, capsys):
    late = tiny.file("one_101_2000_tiny-1.ipynb", tiny.work())
    early = tiny.file("one_101_900_tiny.ipynb", tiny.work(square="0"))
    zipped_early = {early.name: early.read_bytes()}
    assert scores(tiny, late, zipped_early, early, late) == ["5"] * 4
    assert "Kept the later files of 101" in capsys.readouterr().out
    assert tiny.grade(zipped_early, student="101")["101"]["score"] == "2"


@pytest.mark.parametrize("path", [MOODLE, "a/tiny.ipynb"])
def test_with_nothing_to_date_them_the_files_given_last_count(tiny, capsys, path):
    first, second = {path: tiny.work()}, {path: tiny.work(square="0")}
    assert scores(tiny, first, second, first) == ["5", "2", "5"]
    assert "Went back to earlier files" in capsys.readouterr().out


def test_moodles_zips_are_ordered_by_their_times(tiny):
    first, second, third = (
        tiny.zip({MOODLE: work}, f"{day}.zip", packed=(2026, 10, day, 9, 0, 0))
        for day, work in enumerate((tiny.work(), tiny.work(square="0"), tiny.work()), 1)
    )
    assert scores(tiny, second, first, third, second) == ["2", "2", "5", "5"]


def test_an_old_worksheet_shows_that_its_download_is_old(tiny):
    for day, work in ((3, tiny.work()), (1, tiny.work(square="0"))):
        sheet = f"Identifier,Last modified (submission)\nParticipant 51,{day} October 2026 9:00 AM"
        grades = tiny.grade({MOODLE: work}, roster=tiny.roster(sheet))
    assert grades["moodle-51"]["score"] == "5"


def test_nbgraders_folders_are_ordered_by_their_timestamps(tiny):
    early, late = (
        {"a/tiny/tiny.ipynb": work, "a/tiny/timestamp.txt": f"2026-10-0{day} 09:00:00 UTC"}
        for day, work in ((1, tiny.work(square="0")), (2, tiny.work()))
    )
    assert scores(tiny, late, early) == ["5", "5"]


@pytest.mark.parametrize(("name", "content"), [("other.ipynb", OTHER), ("essay.pdf", b"%PDF")])
def test_another_assignments_download_is_refused_before_anything_is_stored(tiny, name, content):
    tiny.grade({"one_1_71_tiny.ipynb": tiny.work()})
    before = tiny.stored()
    wrong = {f"student_{n}_9{n}_{name}": content for n in (1, 2, 3)}
    with pytest.raises(CourseError, match="does not look like work on tiny"):
        tiny.grade(wrong, roster=tiny.roster("Student,ID,Section\nTwo,2,A\n"))
    assert tiny.stored() == before


def test_a_wrong_download_that_was_stored_is_repaired_by_the_right_one(tiny):
    right = {"one_1_71_tiny.ipynb": tiny.work(why="Because.")}
    tiny.grade(right)
    tiny.mark("1", 4)
    with pytest.MonkeyPatch.context() as patch:  # as release 0.1 stored it
        patch.setattr(collect, "_require_this_assignment", lambda *arguments: None)
        assert tiny.grade({"one_1_99_other.ipynb": OTHER})["1"]["status"] == "needs-attention"
    assert scores(tiny, right, right) == ["9", "9"]


def test_an_early_notebook_is_not_graded_beside_one_that_cannot_be_read(tiny):
    early, cut = tiny.work(square="0"), tiny.work()[:300]
    grades = tiny.grade(
        {
            "cut/tiny.ipynb": early,
            "cut/tiny-final.ipynb": cut,
            "empty/tiny.ipynb": early,
            "empty/tiny-final.ipynb": b"",
            "bad-zip/tiny.ipynb": early,
            "bad-zip/final.zip": b"PK",
            "in-zip.zip": zipped({"tiny.ipynb": early, "tiny-final.ipynb": cut}),
            "kit.zip": zipped(
                {"a/tiny.ipynb": early, "a/other.ipynb": OTHER, "course_lib/x.py": ""}
            ),
        }
    )
    assert {key for key, row in grades.items() if row["score"]} == {"kit"}
    assert "may be later work than tiny.ipynb" in grades["cut"]["notes"]


def test_an_answer_in_another_file_is_put_up_for_marking(tiny):
    work, text = tiny.work(), "The reason is in this file."
    files = {"a/tiny.ipynb": work, "a/answers.txt": text, "b.ipynb": work, "b_answers.pdf": b"%PDF"}
    files |= {"c.zip": zipped({"tiny.ipynb": work, "answers.md": text}), "d.ipynb": work}
    assert column(tiny.grade(files), "score") == {"a": "", "b": "", "c": "", "d": "5"}
    assert text in tiny.workspace.autograded("c").read_text()


def test_a_students_own_package_keeps_its_folder(tiny):
    work = {"tiny.ipynb": tiny.work(square="own(x)\nfrom tools.powers import own")}
    work["tools/powers.py"] = "def own(x):\n    return x * x"
    files = {f"a/week 1/{name}": data for name, data in work.items()}
    files["b.zip"] = zipped({f"mine/{name}": data for name, data in work.items()})
    assert column(tiny.grade(files), "score") == {"a": "5", "b": "5"}


def test_a_download_that_replaces_a_mended_file_is_pointed_out(tiny):
    tiny.grade(tiny.file("sent.ipynb", tiny.work()), student="a")
    assert "file that you gave" in tiny.grade({"a.ipynb": tiny.work(square="0")})["a"]["notes"]


def test_a_folder_of_mended_files_keeps_canvass_late_marks(tiny):
    download = {"one_LATE_1_71_tiny.ipynb": b"{"}
    tiny.grade(download)
    tiny.grade({"1.ipynb": tiny.work()})
    row = tiny.grade(download)["1"]
    assert (row["score"], row["late"]) == ("5", "late")


def test_a_mended_file_leaves_the_students_other_files(tiny):
    work = tiny.work(square="own(x)\nfrom helper import own")
    files = {"a.zip": zipped({"tiny.ipynb": work[:99], "helper.py": "own = lambda x: x * x"})}
    tiny.grade(files)
    assert tiny.grade(tiny.file("mended.ipynb", work), student="a")["a"]["score"] == "5"
    row = tiny.grade(tiny.file("answers.csv", "1,It is because.\n"), student="a")["a"]
    assert (row["auto_score"], row["status"]) == ("5", "needs-manual")


def test_a_zip_in_a_zip_may_hold_the_later_work(tiny):
    later = zipped({"in.zip": zipped({"tiny.ipynb": tiny.work()})})
    files = {"a/tiny.ipynb": tiny.work(square="0"), "a/final.zip": later, "b.ipynb": tiny.work()}
    assert column(tiny.grade(files), "score") == {"a": "", "b": "5"}


def test_the_feedback_for_canvas_is_not_taken_for_work(tiny):
    tiny.grade({"one_1_71_tiny.ipynb": tiny.work()})
    with pytest.raises(CourseError, match="does not look like work"):
        tiny.grade(tiny.file("again.zip", (tiny.results / "canvas-feedback.zip").read_bytes()))


def test_a_students_download_repairs_their_folder(tiny):
    files = {"one_1_71_tiny.ipynb": tiny.work()}
    tiny.grade(files)
    (tiny.workspace.submitted("1") / "tiny.ipynb").write_text("{")
    assert tiny.grade(files, student="1")["1"]["score"] == "5"


def test_a_resubmission_that_only_renames_a_helper_is_graded(tiny):
    work, helper = tiny.work(square="own(x)\nfrom helper import own"), "own = lambda x: x * x"
    wrong, right = ({"a/tiny.ipynb": work, f"a/{name}.py": helper} for name in ("helpr", "helper"))
    assert tiny.grade(wrong)["a"]["auto_score"] == "2"
    assert tiny.grade(right)["a"]["score"] == "5"
