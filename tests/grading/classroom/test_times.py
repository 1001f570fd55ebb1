"""Times mean what people mean."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_tools.grading.times import read_time
from tests.grading.classroom.tiny import column

pytestmark = pytest.mark.slow

PARIS = ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("2026/10/02 6:30:00 PM GMT+2", None),
        ("2026-10-02 11:30 UTC-05:00", PARIS),
        ("2026-10-02 22:00 (GMT+5:30)", None),
        ("Fri Oct 02 2026 18:30:00 GMT+0200 (Central European Summer Time)", None),
        ("2026/10/02 12:30:00 PM EDT", None),
        ("2026/10/02 12:30:00 PM EDT", PARIS),
        ("2026-10-02 9:30 PDT", None),
        ("2026-10-02 18:30 CEST", None),
        ("2026-10-02 22:00 IST", ZoneInfo("Asia/Kolkata")),
        ("2026-10-02 17:30 IST", ZoneInfo("Europe/Dublin")),
        ("2026-10-02 12:30 America/New_York", PARIS),
        ("2026-10-02T16:30Z", PARIS),
        ("2026-10-02 16:30 GMT", ZoneInfo("Europe/London")),
        ("Friday, 2 October 2026, 6:30 PM", PARIS),
    ],
)
def test_ways_to_write_one_moment(text, zone):
    assert read_time(text, zone) == datetime(2026, 10, 2, 16, 30, tzinfo=UTC)


@pytest.mark.parametrize("name", ["IST", "CST", "XYZ"])
def test_an_abbreviation_with_no_one_meaning_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} is unknown or has several meanings"):
        read_time(f"2026-10-02 18:30 {name}", PARIS)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)),
    st.integers(-48, 56),
    st.sampled_from(["%Y/%m/%d %I:%M:%S %p GMT%z", "%d %B %Y %H:%M:%S %Z", "%Y-%m-%dT%H:%M:%S%z"]),
)
def test_what_python_writes_is_read_back(moment, quarters, form):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert read_time(moment.strftime(form), PARIS) == moment


def test_a_timestamp_file_is_read_as_a_roster_is(tiny):
    tiny.due()
    stamp = "2026-10-02 14:00:00 EDT\r\n".encode("utf-16")  # as PowerShell writes it
    files = {"a/tiny.ipynb": tiny.work(), "a/timestamp.txt": stamp}
    assert tiny.grade(files)["a"]["late"] == "1 h late"


ON_TIME = "id,canvas id,submitted at\na,1,2026/10/02 6:30:00 PM GMT+2\n"


@pytest.mark.parametrize("roster_again", [False, True])
def test_a_late_resubmission_does_not_get_the_first_attempts_time(tiny, roster_again):
    tiny.due()
    roster = tiny.roster(ON_TIME)
    row = tiny.grade({"a_1_71_tiny.ipynb": tiny.work(square="0")}, roster=roster)["a"]
    assert (row["late"], row["score"]) == ("", "2")

    again = {"a_LATE_1_72_tiny.ipynb": tiny.work()}
    row = tiny.grade(again, roster=roster if roster_again else None)["a"]
    assert (row["late"], row["score"], row["submitted_utc"]) == ("late", "", "")
    assert "The penalty depends on when" in row["notes"]
    row = tiny.grade(roster=tiny.roster(ON_TIME.replace("6:30", "8:30")))["a"]
    assert (row["late"], row["score"]) == ("1 h 30 min late", "0")


def test_a_late_mark_outweighs_an_earlier_time_and_holds_no_score_without_a_penalty(tiny):
    tiny.due(penalty="none")
    row = tiny.grade({"a_LATE_1_72_tiny.ipynb": tiny.work()}, roster=tiny.roster(ON_TIME))["a"]
    assert (row["late"], row["score"]) == ("late", "5")


def test_a_resubmission_that_canvas_calls_on_time_is(tiny):
    tiny.due()
    tiny.grade({"a_1_71_tiny.ipynb": tiny.work(square="0")}, roster=tiny.roster(ON_TIME))
    assert tiny.grade({"a_1_72_tiny.ipynb": tiny.work()})["a"]["score"] == "5"


def test_a_plain_resubmission_waits_for_its_time_but_a_mended_file_does_not(tiny):
    tiny.due()
    first = {f"{key}/tiny.ipynb": tiny.work(square="0") for key in "ab"}
    tiny.grade(first | {f"{key}/timestamp.txt": "2026-10-02 16:00:00 UTC" for key in "ab"})
    tiny.grade({"a/tiny.ipynb": tiny.work()})
    grades = tiny.grade(tiny.file("mended.ipynb", tiny.work()), student="b")
    assert column(grades, "score") == {"a": "", "b": "5"}
    (tiny.workspace.submitted("a") / "timestamp.txt").write_text("2026-10-02 16:00:00 UTC")
    assert tiny.export()["a"]["score"] == "5"


def worksheet(tiny, *statuses):
    rows = (
        f'Participant {n},Student {n},"{status}","Saturday, 3 October 2026, 7:00 PM"\n'
        for n, status in enumerate(statuses, 1)
    )
    return tiny.roster("Identifier,Full name,Status,Last modified (submission)\n" + "".join(rows))


def test_moodles_extensions_are_honoured_and_its_drafts_held(tiny):
    tiny.due()
    until = "Extension granted until: {} October 2026, 6:00 PM -"
    roster = worksheet(
        tiny,
        "Submitted for grading - " + until.format("Monday, 5"),
        "Submitted for grading - 1 hour late - " + until.format("Saturday, 3"),
        "Submitted for grading - 1 day late -",
        "Draft (not submitted) - " + until.format("Monday, 5"),
    )
    files = {f"Student {n}_{n}_assignsubmission_file/a.ipynb": tiny.work() for n in (1, 2, 3, 4)}
    grades = tiny.grade(files, roster=roster, zone=PARIS)
    assert list(column(grades, "late").values()) == ["", "1 h late", "1 d late", ""]
    assert [row["Grade"] for row in tiny.table("moodle.csv")] == ["5", "0", "0"]
    assert grades["moodle-4"]["status"] == "needs-attention"
    assert "draft" in grades["moodle-4"]["notes"]
    assert tiny.grade(files, student="moodle-4")["moodle-4"]["score"] == "5"
    with tiny.gradebook() as book:
        penalties = [book.find_submission("tiny", key).late_submission_penalty for key in grades]
    assert penalties == [0, 5, 5, 0]


def test_the_time_zone_is_remembered_for_the_next_worksheet(tiny):
    tiny.due()
    roster = worksheet(tiny, "Submitted - Extension granted until: Monday, 5 October 2026, 6:00 PM")
    tiny.grade(
        {"Student 1_1_assignsubmission_file/a.ipynb": tiny.work()}, roster=roster, zone=PARIS
    )
    assert tiny.grade(roster=roster)["moodle-1"]["score"] == "5"


def test_a_worksheet_that_shows_later_work_holds_the_score_until_that_is_graded(tiny):
    tiny.due()
    path = "Student 1_1_assignsubmission_file/a.ipynb"
    first, second = {path: tiny.work(square="0")}, {path: tiny.work()}
    sheet = "Identifier,Last modified (submission)\nParticipant 1,{} October 2026 9:00 AM".format
    rows = [
        tiny.grade(first, roster=tiny.roster(sheet(1)), zone=PARIS),
        tiny.grade(roster=tiny.roster(sheet(3))),
        tiny.grade(second),
        tiny.grade(first, student="moodle-1"),
    ]
    results = [(grades["moodle-1"]["score"], grades["moodle-1"]["late"]) for grades in rows]
    assert results == [("2", ""), ("", ""), ("0", "14 h late"), ("2", "")]


def test_an_old_worksheet_undoes_no_extension_or_draft(tiny):
    tiny.due()
    files = {f"Student {n}_{n}_assignsubmission_file/a.ipynb": tiny.work() for n in (1, 2)}
    extended = "Submitted - Extension granted until: Monday, 5 October 2026, 6:00 PM"
    before = tiny.grade(files, roster=worksheet(tiny, extended, "Draft"), zone=PARIS)
    old = "Identifier,Last modified (submission)\nParticipant 1,-\nParticipant 2,-\n"
    assert tiny.grade(roster=tiny.roster(old)) == before


def test_a_resubmissions_time_may_come_before_its_files(tiny):
    tiny.due()
    tiny.grade({"a.ipynb": tiny.work(square="0"), "b.ipynb": b"{"}, roster=tiny.roster(ON_TIME))
    roster = tiny.roster(ON_TIME.replace("6:30", "6:45"))
    tiny.grade(roster=roster)
    assert tiny.grade({"a/tiny.ipynb": tiny.work()}, roster=roster)["a"]["score"] == "5"


def test_the_old_zip_does_not_pass_for_work_that_the_worksheet_shows_to_be_later(tiny):
    files = {"Student 1_1_assignsubmission_file/a.ipynb": tiny.work()}
    old, new = (tiny.zip(files, f"{day}.zip", (2026, 10, day, 12, 0, 0)) for day in (1, 3))
    sheet = "Identifier,Last modified (submission)\nParticipant 1,{} October 2026 9:00 AM".format
    tiny.grade(old, roster=tiny.roster(sheet(1)))
    assert tiny.grade(old, roster=tiny.roster(sheet(3)))["moodle-1"]["score"] == ""
    assert tiny.grade(new)["moodle-1"]["score"] == "5"


def test_the_same_file_given_by_hand_is_as_late_as_it_was(tiny):
    tiny.grade({"a_LATE_1_72_tiny.ipynb": tiny.work()})
    assert tiny.grade(tiny.file("sent.ipynb", tiny.work()), student="1")["1"]["late"] == "late"
    assert (tiny.results / "canvas-feedback.zip").exists()
