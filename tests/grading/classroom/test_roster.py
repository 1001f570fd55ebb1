from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from course_tools.errors import CourseError
from course_tools.grading.intake.roster import read_roster

CLEAN = 'student_id,name\n007,Élève Un\ns2,"Smith, Jr."\n'
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,knn (77)
,,,,,Manual Posting
    Points Possible,,,,,24.00
"Un, Élève",101,A1,eun,Section 1,
"Student, Test",999,,4f3a,Section 1,
"""
MOODLE = """\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission)
Participant 55,Élève Un,un@example.org,Submitted for grading - 2 hours late,,100.00,"Friday, 2 October 2026, 3:04 PM"
Participant 56,Élève Deux,deux@example.org,No submission,,100.00,-
"""  # noqa: E501


@pytest.fixture
def read(tmp_path):
    def read(content, zone=None):
        path = tmp_path / "roster.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_roster(path, zone)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("É", "E\u0301"),
        "student_id\tname\r\n007\tÉlève Un\r\ns2\tSmith, Jr.\r\n".encode("utf-16"),
        "sep=;\nStudent ID;NAME\n007;Élève Un\ns2;Smith, Jr.\n",
        'Class list, autumn\n\n,Name,Student-ID,\n,Élève\xa0Un , 007,\n,,,\n,"Smith, Jr.",s2,\n',
        CLEAN + CLEAN,
        CLEAN.encode("mac_roman"),
        CLEAN.replace("007", '="007"'),
        CLEAN.replace("007", '"=""007"""'),
        CLEAN.replace("007", "'007"),
    ],
)
def test_any_spreadsheets_way_of_saving_gives_the_same_class(read, content):
    students = [(student.id, student.name) for student in read(content).students]
    assert students == [("007", "Élève Un"), ("s2", "Smith, Jr.")]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Élève Un", "Zoë Côté", "João Núñez"]),
        ("mac_roman", ["Élève Un", "Zoë Côté", "João Núñez"]),
        ("cp1251", ["Студент Один", "Ученица Два"]),
        ("gbk", ["学生甲", "学生乙"]),
    ],
)
def test_names_in_a_code_page_are_read_and_the_code_page_is_told(read, encoding, names):
    names = [*names, *(f"Student {n}" for n in range(30))]
    text = "id,name,email\n" + "".join(f"s{n},{x},s{n}@example.org\n" for n, x in enumerate(names))
    roster = read(text.encode(encoding))
    assert [student.name for student in roster.students] == names
    assert roster.code_page and not read(text).code_page


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "roster.xlsx")
    return tmp_path / "roster.xlsx"


def test_a_workbook_gives_ids_names_and_times(tmp_path):
    rows = [["Autumn"], [], ["ID", "Name", "Submitted at"], ["007", "Élève Un"]]
    rows.append([123456789012, "学生", datetime(2026, 10, 2, 15, 4)])
    path = workbook(tmp_path, notes=[["Room 4"]], list=rows)
    first, second = read_roster(path, ZoneInfo("Europe/Paris")).students
    assert [(first.id, first.name), (second.id, second.name)] == [
        ("007", "Élève Un"),
        ("123456789012", "学生"),
    ]
    assert str(second.listing.time) == "2026-10-02 15:04:00+02:00"


def test_a_class_on_two_sheets_is_not_halved(tmp_path):
    with pytest.raises(CourseError, match="sheets A, B"):
        read_roster(workbook(tmp_path, A=[["id"], ["a"]], B=[["id"], ["b"]]))


def test_canvas_export_gives_canvas_ids_and_no_filler_rows(read):
    [student] = read(CANVAS).students
    assert (student.id, student.identity.accounts) == ("101", {"Canvas": "101"})
    assert read(CANVAS).maximums == {"Canvas": {"knn (77)": 24}}


def test_moodle_worksheet_gives_an_id_that_lasts_between_assignments(read):
    roster = read(MOODLE, ZoneInfo("Europe/Paris"))
    first, second = roster.students
    assert (first.id, first.identity.accounts) == ("un@example.org", {"Moodle": "55"})
    assert (first.listing.late, str(first.listing.time)) == (True, "2026-10-02 15:04:00+02:00")
    assert second.listing.time is None
    assert roster.maximums == {"Moodle": {"": 100}}


def test_moodles_times_are_not_used_without_their_zone(read):
    assert read(MOODLE).students[0].listing.time is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "lists no students"),
        ("name\nStudent 1\n", "lists no students"),
        ("id,name\n1,A\n1,B\n", "line 3: the id '1'"),
        ("id,canvas id\na,1\nb,1\n", "line 3: the id 'Canvas 1'"),
        ("id,name\n1,A\n,B\n", "line 3: B has no id"),
        ("id,name\n1,Smith, Jr.\n", "line 2, has more cells"),
        ('id,name\n1,"A\n2,B\n', "not closed"),
        ("id,name\n1.23E+11,A\n", "lost digits"),
        ("id,ID\n1,2\n", "two columns"),
        ("id,timestamp\n1,01/02/2026 10:00 UTC\n", "could mean two times"),
        ("id,timestamp\n1,2026-02-01 10:00\n", "--timezone"),
        ("id,timestamp\n1,soon\n", "is not a time"),
        (b"PK\x03\x04 a workbook", "Save it as .xlsx or as CSV"),
    ],
)
def test_a_doubtful_roster_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(CourseError, match=cause):
        read(content)
