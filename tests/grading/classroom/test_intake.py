"""What a class hands in, through to `grades.csv`."""

import io
import zipfile

import pytest

from course_tools.errors import CourseError
from course_tools.grading import commands
from course_tools.grading.record import entries
from tests.grading.classroom.tiny import column


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_renamed_doubled_and_broken_files(tiny):
    right, other = tiny.work(), tiny.work(square="0")
    grades = tiny.grade(
        {
            "renamed/tiny (1).ipynb": right,
            "as-text/tiny.ipynb.txt": right,
            "beside-blank/tiny.ipynb": tiny.blank(),
            "beside-blank/tiny-1.ipynb": right,
            "beside-pdf/tiny.ipynb": right,
            "beside-pdf/tiny.pdf": b"%PDF-1.7",
            "same-twice/a.ipynb": right,
            "same-twice/b.ipynb": b"\xef\xbb\xbf" + right,
            "zipped.zip": zipped({"kit/tiny.ipynb": right, "kit/blank.ipynb": tiny.blank()}),
            "two/a.ipynb": right,
            "two/b.ipynb": other,
            "cut.ipynb": right[:200],
            "pdf.pdf": b"%PDF-1.7",
            "other.ipynb": b'{"cells": [{"cell_type": "code", "source": "def vote(x): pass"}]}',
            "blank-and-cut/tiny.ipynb": tiny.blank(),
            "blank-and-cut/mine.ipynb": right[:200],
            "escaping.zip": zipped({"../tiny.ipynb": right}),
            "blank.ipynb": tiny.blank(),
            "README.txt": "not a student",
        }
    )
    graded = ["renamed", "as-text", "beside-blank", "beside-pdf", "same-twice", "zipped"]
    unreadable = ["two", "cut", "pdf", "other", "blank-and-cut", "escaping"]
    expected = dict.fromkeys(graded, "5") | dict.fromkeys(unreadable, "") | {"blank": "0"}
    assert column(grades, "auto_score") == expected
    assert column(grades, "score") == expected | {"beside-pdf": ""}  # it may hold an answer
    assert all(grades[student]["status"] == "needs-attention" for student in unreadable)
    assert all(grades[student]["notes"] for student in [*unreadable, "blank"])
    assert "different answers" in grades["two"]["notes"]
    assert "another assignment" in grades["other"]["notes"]
    for reason in ("README.txt", "hold different answers", "is a PDF", "cut short", "untouched"):
        assert reason in tiny.page("report.html")
    # nbgrader's own commands will find the answered one.
    assert (tiny.workspace.submitted("beside-blank") / "tiny.ipynb").read_bytes() == right


def test_one_oversized_file_does_not_hold_up_the_class(tiny, monkeypatch):
    monkeypatch.setattr(entries, "MAX_NOTEBOOK_BYTES", 10**6)
    huge = tiny.work(why="x" * 10**6)
    grades = tiny.grade({"a/1.ipynb": huge, "a/2.ipynb": tiny.blank(), "b.ipynb": tiny.work()})
    assert column(grades, "score") == {"a": "", "b": "5"}
    assert "over the limit" in grades["a"]["notes"]


def test_an_oversized_file_beside_a_notebook_may_hold_the_written_answer(tiny, monkeypatch):
    monkeypatch.setattr(entries, "MAX_NOTEBOOK_BYTES", 10**6)
    row = tiny.grade({"a/tiny.ipynb": tiny.work(), "a/scan.pdf": bytes(2 * 10**6)})["a"]
    assert (row["status"], row["auto_score"]) == ("needs-manual", "5")


def test_a_link_in_a_folder_is_not_followed(tiny):
    folder = tiny.file("class/a.ipynb", tiny.work()).parent
    (folder / "b.ipynb").symlink_to(folder / "a.ipynb")
    grades = tiny.grade(folder)
    assert column(grades, "score") == {"a": "5", "b": ""}
    assert "link" in grades["b"]["notes"]


def test_canvas_namesakes_stay_apart_and_the_roster_shows_who_is_missing(tiny):
    roster = 'Student,ID,Section\n"Un, Élève",1,A\n"Un, Élève",2,A\n"Deux, Élève",3,A\n'
    files = {
        "unélève_1_71_tiny.ipynb": tiny.work(),
        "unélève_LATE_2_72_tiny-1.ipynb": tiny.work(square="0"),
        "visitor_4_73_tiny.ipynb": tiny.work(),
        "stray.ipynb": tiny.work(),
    }
    grades = tiny.grade(files, roster=tiny.file("roster.csv", roster))
    assert column(grades, "score") == {"1": "5", "2": "2", "3": "", "4": "5"}
    assert (grades["2"]["late"], grades["3"]["status"]) == ("late", "missing")
    assert grades["4"]["notes"] == "Not on the roster."
    assert "stray.ipynb" in tiny.page("report.html")

    grades = tiny.grade(tiny.file("stray.ipynb", tiny.work()), student="3")
    assert grades["3"]["score"] == "5"
    assert "stray.ipynb" not in tiny.page("report.html")


def test_a_plain_roster_is_matched_by_name_only_where_that_is_certain(tiny):
    roster = "id,first name,last name\na,Élève,Un\nb,Same,Name\nc,Same,Name\n"
    files = {
        "Eleve Un_51_assignsubmission_file_/tiny.ipynb": tiny.work(),
        "Same Name_52_assignsubmission_file_/tiny.ipynb": tiny.work(),
    }
    grades = tiny.grade(files, roster=tiny.file("roster.csv", roster))
    assert column(grades, "score") == {"a": "5", "b": "", "c": "", "moodle-52": "5"}


def test_a_rosters_numbers_are_not_mistaken_for_canvass(tiny):
    roster = tiny.file("roster.csv", "id,name\n1,Élève Un\n2,Élève Deux\n")
    files = {"unélève_2_71_tiny.ipynb": tiny.work(), "deuxélève_1_72_tiny.ipynb": tiny.work("0")}
    assert column(tiny.grade(files, roster=roster), "score") == {"1": "5", "2": "3"}
    assert [(row["ID"], row["tiny"]) for row in tiny.table("canvas.csv")[1:]] == [
        ("2", "5"),
        ("1", "3"),
    ]


def test_last_weeks_moodle_worksheet_is_refused(tiny):
    roster = tiny.file("w.csv", "Identifier,Full name\nParticipant 11,Élève Un\n")
    with pytest.raises(CourseError, match="another Moodle assignment"):
        tiny.grade({"Élève Un_51_assignsubmission_file/a.ipynb": tiny.work()}, roster=roster)


def test_one_student_can_be_picked_from_a_download(tiny):
    files = {"a_1_71_tiny.ipynb": tiny.work(), "b_2_72_tiny.ipynb": tiny.work(square="0")}
    assert column(tiny.grade(files, student="2"), "score") == {"2": "2"}
    with pytest.raises(CourseError, match="none is named for 3"):
        tiny.grade(files, student="3")


def test_a_roster_given_later_keeps_the_marks(tiny):
    files = {"Élève Un_51_assignsubmission_file_/tiny.ipynb": tiny.work(why="Because.")}
    tiny.grade(files)
    tiny.mark("moodle-51", 4)
    worksheet = "Identifier,Full name,Email address\nParticipant 51,Élève Un,un@example.org\n"
    [row] = tiny.grade(files, roster=tiny.file("roster.csv", worksheet)).values()
    assert (row["score"], row["email"]) == ("9", "un@example.org")


def test_nbgraders_own_folder_is_graded_in_place_and_not_changed(tiny):
    folder = tiny.workspace.submitted("a")
    folder.mkdir(parents=True)
    files = {"tiny (1).ipynb": tiny.work(), "timestamp.txt": b"2026-10-02 15:04:00.5 UTC"}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    row = tiny.grade(tiny.workspace.submitted_root)["a"]
    assert (row["score"], row["submitted_utc"]) == ("5", "2026-10-02 15:04:00")
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == files


@pytest.mark.parametrize(
    ("name", "cause"), [("tiny.ipynb", "--student ID"), ("absent.zip", "no file or folder")]
)
def test_a_source_with_no_students_work_is_an_error(tiny, name, cause):
    tiny.file("tiny.ipynb", tiny.work())
    with pytest.raises(CourseError, match=cause):
        tiny.grade(tiny.root.parent / name)


def test_another_courses_submitted_folder_brings_its_times_and_is_not_changed(tiny):
    files = {
        "a/tiny/tiny.ipynb": tiny.work(),
        "a/tiny/timestamp.txt": b"2026-10-02 15:04:00 UTC",
        "b/tiny/tiny.ipynb": tiny.work(square="0"),
    }
    paths = {tiny.file(f"submitted/{name}", data): data for name, data in files.items()}
    with tiny.gradebook() as book:
        book.add_assignment("tiny", duedate="2026-10-02 15:00:00 UTC")
    grades = tiny.grade(tiny.root.parent / "submitted")
    assert column(grades, "score") == {"a": "5", "b": "2"}
    assert column(grades, "late") == {"a": "4 min late", "b": ""}
    assert {path: path.read_bytes() for path in paths} == paths


def test_moodle_namesakes_late_work_and_a_resubmission(tiny):
    worksheet = (
        "Identifier,Full name,Email address,Status\n"
        "Participant 51,Élève Un,a@example.org,Submitted for grading\n"
        "Participant 52,Élève Un,b@example.org,Submitted for grading - 2 hours late\n"
    )
    first, second = (f"Élève Un_{number}_assignsubmission_file_tiny.ipynb" for number in (51, 52))
    files = {first: tiny.work(double="0"), second: tiny.work(square="0")}
    grades = tiny.grade(files, roster=tiny.file("w.csv", worksheet))
    assert column(grades, "score") == {"a@example.org": "3", "b@example.org": "2"}
    assert column(grades, "late") == {"a@example.org": "", "b@example.org": "late"}
    tiny.grade(files | {first: tiny.work()})
    uploaded = [(row["Identifier"], row["Grade"]) for row in tiny.table("moodle.csv")]
    assert uploaded == [("Participant 51", "5"), ("Participant 52", "2")]


def test_without_a_sandbox_the_command_needs_its_flag(tiny, monkeypatch):
    download = tiny.zip({"a.ipynb": tiny.work()})
    monkeypatch.setattr("shutil.which", lambda name: None)
    with pytest.raises(CourseError, match="--no-sandbox"):
        commands.grade("tiny", download, jobs=1)
    assert not tiny.workspace.submitters()
    commands.grade("tiny", download, jobs=1, no_sandbox=True)
    assert column(tiny.grades(), "score") == {"a": "5"}
