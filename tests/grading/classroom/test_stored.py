"""A class graded by release 0.1 must open in every later one. Never regenerate its files."""

import dataclasses
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from course_tools.errors import CourseError
from course_tools.files import write_whole
from course_tools.grading.record import student
from course_tools.grading.record.class_record import ClassRecord, Shared
from course_tools.grading.record.identity import Identity
from tests.grading.classroom.tiny import REPOSITORY, column

SCORES = {"1": "5.5", "2": "5", "3": "", "4": ""}


def restore(tiny, file):
    kept = json.loads(Path(__file__).with_name(file).read_bytes())
    folder = tiny.workspace.course.assignments
    for name, text in kept["files"].items():
        write_whole(folder / name, text)
    (folder / "gradebook.db").unlink()
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        database.executescript("\n".join(kept["gradebook"]))
    return kept


@pytest.fixture
def stored(tiny):
    restore(tiny, "stored_by_0_1.json")
    return tiny


def test_it_exports_without_being_graded_again(stored):
    grades = stored.export()
    assert column(grades, "score") == SCORES
    assert [grades[key]["status"] for key in "34"] == ["needs-attention", "missing"]
    assert (grades["2"]["name"], grades["2"]["late"]) == ("Student 002", "late")
    assert [row["ID"] for row in stored.table("canvas.csv")[1:]] == ["1", "2"]
    assert "stray.txt" in stored.page("report.html")
    for text in ("Say more.", "Your result is", "Regularization", "Because."):
        assert text in stored.page("feedback/1.html")


def test_grading_again_keeps_its_marks_and_its_mended_file(stored):
    assert column(stored.grade({"two_LATE_2_72_tiny.pdf": b"%PDF"}), "score") == SCORES
    stored.edit("test_square", "assert square(4) == 16")
    grades = stored.grade({"one_1_70_tiny.ipynb": stored.work()})
    assert column(grades, "score") == SCORES
    assert set(column(grades, "previous_score").values()) == {""}


def test_a_moodle_class_with_penalties_gives_the_results_that_it_gave(tiny):
    then = restore(tiny, "stored_by_0_1_moodle.json")["results"]
    tiny.due()
    then["grades.csv"][0] |= {  # release 0.1 left an override out of this figure
        "auto_score": "4",
        "notes": "Changed by hand: test_double, from 0 to 1.",
    }
    for row in then["grades.csv"]:
        row["roster_id"] = row["student_id"]
    tiny.export()
    assert {name: tiny.table(name) for name in then} == then
    first_download = {"Student 3_53_assignsubmission_file/a.ipynb": tiny.work()[:50]}
    tiny.grade(first_download, roster=tiny.roster("id\ns1\ns2\ns3\n"))
    assert {name: tiny.table(name) for name in then} == then


def test_a_receipt_that_0_1_gave_to_a_namesake_is_taken_back(tiny):
    tiny.grade({"s1.ipynb": tiny.work()})
    shutil.rmtree(tiny.workspace.receipts)
    receipt = {"student_id": "s1", "name": "Same Name", "aliases": ["s9"], "on_roster": True}
    write_whole(tiny.workspace.receipts / "students/s1.json", json.dumps(receipt))
    assert column(tiny.export(), "score") == {"s1": "5", "s9": ""}
    assert not (tiny.results / "canvas.csv").exists()
    roster = tiny.roster("id,name\ns1,Same Name\ns9,Same Name\n")
    grades = tiny.grade({"s9.ipynb": tiny.work(square="0")}, roster=roster)
    assert column(grades, "score") == {"s1": "5", "s9": "2"}


def test_reading_converts_no_file_and_saving_loses_no_fact(stored):
    before = stored.stored()
    record = ClassRecord(stored.workspace)
    assert stored.stored() == before
    record.save(record.students["1"])  # and stop there
    halfway = ClassRecord(stored.workspace)
    record.save_all()
    for again in (halfway, ClassRecord(stored.workspace)):
        assert (again.shared, again.students) == (record.shared, record.students)


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        '{"student_id": "1", "new_field": 1}',
        '{"format": 2, "id": "1", "identity": {"new_field": 1}}',
        '{"format": 3, "id": "1"}',
    ],
)
def test_an_unreadable_record_is_named(stored, text):
    (stored.workspace.receipts / "students/1.json").write_text(text)
    with pytest.raises(CourseError, match=r"1\.json is damaged, or from a later release"):
        stored.export()


def test_every_stored_field_is_documented():
    page = (REPOSITORY / "docs/records.md").read_text(encoding="utf-8")
    kinds = [Shared, Identity, *filter(dataclasses.is_dataclass, vars(student).values())]
    names = {field.name for kind in kinds for field in dataclasses.fields(kind)}
    assert {name for name in names if f"`{name}`" not in page} == set()
