"""A name never outweighs an id."""

import pytest

from course_tools.errors import CourseError
from course_tools.grading.record.identity import Identity, recognize
from tests.grading.classroom.tiny import column

TWIN = "Same Name"


def listed(name=TWIN, canvas=None, **ids):
    return Identity(name, ids, {"Canvas": canvas} if canvas else {})


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        (listed(id="s1", email="a@x.org"), listed(id="s9", email="b@x.org"), False),
        (listed(id="s1", email="a@x.org"), listed(id="s9", email="a@y.org"), False),
        (listed(id="s1"), listed(username="u9"), False),
        (listed(id="s1"), listed(canvas="9", sisuserid="s9"), False),
        (listed(canvas="1"), listed(canvas="2"), False),
        (listed(canvas="1", id="s1"), listed(id="s9"), False),
        (listed(id="5", userid="7"), listed("Other Name", id="7", userid="9"), False),
        (listed(id="s1", email="a@x.org"), listed("Other Name", id="s9", email="a@x.org"), False),
        (listed(id="s1", email="a@x.org"), listed("New Name", id="S1", email="b@x.org"), True),
        (listed(id="0017"), listed("New Name", id="17"), True),
        (listed(id="s1", email="a@x.org"), listed(id="s9", email="a@x.org"), True),
        (listed(id="s1"), listed(id="s9", login="s1"), True),
        (listed(id="s1"), listed("Name, Same", canvas="9", sisloginid="s1"), True),
        (listed("namesame", canvas="1"), listed(id="s1"), True),
        (listed("nickname", canvas="101"), listed(id="101"), True),
    ],
)
def test_who_is_the_same_person(old, new, same):
    assert recognize({"new": new}, {"old": old}) == ({"new": "old"} if same else {})


def test_once_a_rosters_ids_prove_to_be_canvass_a_name_joins_no_one():
    roster = {"101": listed(id="101"), "103": listed("Other Name", id="103")}
    download = {"202": listed("namesame", canvas="202"), "103": listed("nameother", canvas="103")}
    assert recognize(download, roster) == {"103": "103"}


def test_swapped_addresses_do_not_swap_students():
    old = {"a": listed(id="a", email="1@x.org"), "b": listed(id="b", email="2@x.org")}
    new = {"a": listed(id="a", email="2@x.org"), "b": listed(id="b", email="1@x.org")}
    assert recognize(new, old) == {"a": "a", "b": "b"}


def test_a_namesake_on_the_next_roster_gets_neither_grade_nor_folder(tiny):
    first = tiny.work(why="Because.")
    tiny.grade({"s1.ipynb": first}, roster=tiny.roster(f"id,name,email\ns1,{TWIN},a@example.org"))
    tiny.mark("s1", 4, "Well put.")
    grades = tiny.grade(roster=tiny.roster(f"id,name,email\ns9,{TWIN},b@example.org"))
    assert column(grades, "score") == {"s1": "9", "s9": ""}
    assert "left out of the uploads" in grades["s1"]["notes"]
    assert not (tiny.results / "canvas.csv").exists()

    grades = tiny.grade({"s9.ipynb": tiny.work(square="0"), f"{TWIN}.ipynb": tiny.work()})
    assert column(grades, "score") == {"s1": "9", "s9": "2"}
    assert "could be s1 or s9" in tiny.page("report.html")
    assert "Well put." not in tiny.page("feedback/s9.html")
    assert (tiny.workspace.submitted("s1") / "tiny.ipynb").read_bytes() == first
    assert [row["SIS Login ID"] for row in tiny.table("canvas.csv")[1:]] == ["s9"]


def test_a_dropped_student_leaves_every_upload_and_comes_back_with_the_roster(tiny):
    both = "Student,ID,Section\nOne,1,A\nTwo,2,A\n"
    files = {"one_1_71_tiny.ipynb": tiny.work(), "two_2_72_tiny.ipynb": tiny.work()}
    tiny.grade(files, roster=tiny.roster(both))
    assert list(tiny.grade(files, roster=tiny.roster(both.replace("One,1,A\n", "")))) == ["1", "2"]
    assert [row["ID"] for row in tiny.table("canvas.csv")[1:]] == ["2"]
    assert b"one_1_71" not in (tiny.results / "canvas-feedback.zip").read_bytes()
    tiny.grade(roster=tiny.roster(both))
    assert [row["ID"] for row in tiny.table("canvas.csv")[1:]] == ["1", "2"]


def test_a_new_student_does_not_inherit_an_id_that_is_taken(tiny):
    tiny.grade({"unélève_2_71_tiny.ipynb": tiny.work()})
    grades = tiny.grade(roster=tiny.roster("id,name\n1,Élève Un\n2,Élève Deux\n"))
    assert {row["name"]: row["score"] for row in grades.values()} == {
        "Élève Un": "5",
        "Élève Deux": "",
    }


@pytest.mark.parametrize("name", ["same_name_2026_10_05.ipynb", "same_name_3_4_final.ipynb"])
def test_a_file_given_to_a_student_gives_them_no_canvas_id(tiny, name):
    roster = tiny.roster(f"id,name\ns1,{TWIN}\n")
    assert list(tiny.grade(tiny.file(name, tiny.work()), roster=roster, student="s1")) == ["s1"]
    assert [(row["ID"], row["SIS Login ID"]) for row in tiny.table("canvas.csv")[1:]] == [
        ("", "s1")
    ]


def test_another_assignments_worksheet_is_refused_after_the_download_too(tiny):
    tiny.grade({"Élève Un_51_assignsubmission_file/a.ipynb": tiny.work()})
    before = tiny.stored()
    with pytest.raises(CourseError, match="another Moodle assignment"):
        tiny.grade(roster=tiny.roster("Identifier,Full name\nParticipant 11,Élève Un\n"))
    assert tiny.stored() == before


def test_a_worksheet_whose_numbers_are_shifted_is_refused(tiny):
    def worksheet(first):
        rows = (f"Participant {first + n},Student {n},s{n}\n" for n in range(3))
        return tiny.roster("Identifier,Full name,ID number\n" + "".join(rows))

    files = {f"Student {n}_{n + 1}_assignsubmission_file/a.ipynb": tiny.work() for n in range(3)}
    with pytest.raises(CourseError, match="another Moodle assignment"):
        tiny.grade(files, roster=worksheet(2))
    tiny.grade(files, roster=worksheet(1))
    with pytest.raises(CourseError, match="another Moodle assignment"):
        tiny.grade(roster=worksheet(2))


def test_crossed_canvas_ids_can_be_corrected(tiny):
    files = {"one_1_71_tiny.ipynb": tiny.work(), "two_2_72_tiny.ipynb": tiny.work(square="0")}
    tiny.grade(files, roster=tiny.roster("id,canvas id\ns1,2\ns2,1\n"))
    rows = tiny.grade(roster=tiny.roster("id,canvas id\ns1,1\ns2,2\n")).values()
    assert {row["roster_id"]: row["score"] for row in rows} == {"s1": "5", "s2": "2"}
    assert all("go by roster_id" in row["notes"] for row in rows)
