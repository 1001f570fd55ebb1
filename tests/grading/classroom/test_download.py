import stat
import zipfile
from dataclasses import replace

import pytest

from course_tools.errors import CourseError
from course_tools.grading.intake import download
from course_tools.grading.intake.download import open_download
from course_tools.grading.intake.matching import sort_files
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.entries import Entry
from course_tools.grading.record.workspace import Workspace
from course_tools.layout import Course


def listing(tmp_path, *members):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for member in members:
            archive.writestr(member, "0123456789")
    with open_download(tmp_path / "a.zip") as entries:
        return [entry.path for entry in entries]


@pytest.mark.parametrize("path", ["../a.ipynb", "/a.ipynb", "b/../../a", "..\\a", "C:\\a.ipynb"])
def test_an_archive_that_escapes_its_folder_is_refused(tmp_path, path):
    with pytest.raises(CourseError, match="points outside"):
        listing(tmp_path, "fine.ipynb", path)


def test_an_archive_with_a_link_is_refused(tmp_path):
    link = zipfile.ZipInfo("a.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    with pytest.raises(CourseError, match="points outside"):
        listing(tmp_path, link)


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("files", 1, "files"), ("unpacked_bytes", 19, "unpacks"), ("depth", 1, "levels of folders")],
)
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, cause):
    monkeypatch.setattr(download, "LIMITS", replace(download.LIMITS, **{limit: value}))
    with pytest.raises(CourseError, match=cause):
        listing(tmp_path, "a", "b/c")


def test_a_bomb_is_refused_from_its_index_alone(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.ipynb", "0")
        archive.filelist[0].file_size = 2 * 10**9
    with pytest.raises(CourseError, match="times its size"), open_download(tmp_path / "a.zip"):
        pass


def test_a_cut_off_download_says_so(tmp_path):
    listing(tmp_path, "a.ipynb")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:40])
    with pytest.raises(CourseError, match="Download it again"), open_download(tmp_path / "a.zip"):
        pass


def test_clutter_is_left_out_and_accents_are_composed(tmp_path):
    members = ["__MACOSX/._a", "a/.ipynb_checkpoints/x.ipynb", "e\u0301\\a.ipynb", ".DS_Store"]
    assert listing(tmp_path, *members) == ["é/a.ipynb"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("zoé.ipynb", "utf-8"),
        ("zoé.ipynb", "cp850"),
        ("Müller/knn.ipynb", "cp437"),
        ("João Núñez/knn.ipynb", "cp850"),
        ("Иванов/knn.ipynb", "cp866"),
        ("王伟/knn.ipynb", "gbk"),
    ],
)
def test_accents_survive_a_zipper_that_names_no_encoding(tmp_path, name, encoding):
    raw, path = name.encode(encoding), tmp_path / "a.zip"
    listing(tmp_path, "a.ipynb", "x" * len(raw))
    path.write_bytes(path.read_bytes().replace(b"x" * len(raw), raw))
    with open_download(path) as entries:
        assert {entry.path for entry in entries} == {"a.ipynb", name}


@pytest.fixture
def sort(tmp_path):
    other = tmp_path / "assignments/source/losses/losses.ipynb"
    other.parent.mkdir(parents=True)
    other.touch()
    record = ClassRecord(Workspace(Course(tmp_path), "knn"))
    return lambda *paths: sort_files([Entry(tuple(p.split("/")), 0, bytes) for p in paths], record)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("unélève_101_9001_knn.ipynb", ("Canvas", "101", "unélève", False)),
        ("unélève_LATE_101_9001_knn_2_3_final-1.ipynb", ("Canvas", "101", "unélève", True)),
        ("de_la_tour_late_101_9001_knn.ipynb", ("Canvas", "101", "de_la_tour", True)),
        ("学生_101_text.html", ("Canvas", "101", "学生", False)),
        ("LATE_anon_Ab3x9_9001_knn.ipynb", ("Canvas", "anon_Ab3x9", "", True)),
        ("Élève Un_55_assignsubmission_file_/knn.ipynb", ("Moodle", "55", "Élève Un", False)),
        ("Élève Un_55_assignsubmission_file/a/knn.ipynb", ("Moodle", "55", "Élève Un", False)),
        ("Élève Un_55_assignsubmission_file_knn_1_2.ipynb", ("Moodle", "55", "Élève Un", False)),
    ],
)
def test_lms_names(sort, path, expected):
    [parcel] = sort(path).parcels.values()
    [claim] = parcel.claims
    assert (parcel.source, claim.owner, claim.name, bool(claim.late)) == expected


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (["a.ipynb", "b (1).ipynb"], ["a", "b"]),
        (["class/a.ipynb", "class/b.ipynb"], ["a", "b"]),
        (["week 3/class/a/x.ipynb", "week 3/class/b/y/z.ipynb"], ["a", "b"]),
        (["a/knn.ipynb", "a/knn (1).ipynb"], ["a", "a"]),
        (["a/my work.ipynb"], ["a"]),
        (["submitted/a/knn/knn.ipynb", "submitted/a/losses/losses.ipynb"], ["a"]),
        (["a_2026_10_knn.ipynb", "b_2026_10_knn.ipynb"], ["a_2026_10_knn", "b_2026_10_knn"]),
        (["a/knn_1_2_final.ipynb", "b/knn.ipynb"], ["a", "b"]),
        (["s1/hw_2_2026_knn.ipynb", "s2/hw_2_2026_knn.ipynb"], ["s1", "s2"]),
        (["all/s1/hw_2_7_knn.ipynb", "all/s2/lab_3_8_knn.ipynb"], ["s1", "s2"]),
        (["s1/hw_2_7_knn.ipynb", "s2/knn.ipynb"], ["s1", "s2"]),
        (["s1/hw_2_7_knn.ipynb", "s1/hw_3_7_old.pdf", "s2/hw_2_7_knn.ipynb"], ["s1", "s1", "s2"]),
        (["a_2026_10_05.ipynb", "b_15_10_2026.ipynb"], ["a_2026_10_05", "b_15_10_2026"]),
        (["a_20261005_1830_knn.ipynb"], ["a_20261005_1830_knn"]),
        (["a.ipynb", "a_answers.pdf", "a_b.ipynb", "README.txt"], ["a", "a", "a_b"]),
        (["submissions/a_1_71_knn.ipynb", "submissions/b_2026_72_knn.ipynb"], ["1", "2026"]),
        (["A/a_1_71_knn.ipynb", "A/b_2_72_knn.ipynb", "B/c_3_73_knn.ipynb"], ["1", "2", "3"]),
        (["a_1_71_hw_2_2026_knn.ipynb", "b_2_72_A_5_assignsubmission_file_x.ipynb"], ["1", "2"]),
    ],
)
def test_a_download_is_judged_as_a_whole(sort, paths, students):
    parcels = sort(*paths).parcels
    assert [key for key, parcel in parcels.items() for _ in parcel.claims] == students
