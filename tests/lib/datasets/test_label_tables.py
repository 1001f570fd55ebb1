"""Pictures whose classes are in a table, saved as people and spreadsheets save it."""

import shutil

import pytest
from PIL import Image

from course_lib import load
from course_lib.datasets import DataError
from tests.lib.datasets.support import assert_same, everything, save

pytestmark = pytest.mark.filterwarnings("error")


def pictures(root, name="images/IMG_{n}.png"):
    """Ten flat pictures whose value is their number."""
    for n in range(10):
        path = name.format(n=n, odd=n % 2, split="test" if n > 5 else "train")
        save(root / path, Image.new("L", (8, 8), n))
    return root


def table(heading, row, classes=("chêne", "hêtre"), numbers=range(10)):
    rows = [
        row.format(n=n, odd=n % 2, label=classes[n % 2], split="Test" if n > 5 else "train")
        for n in numbers
    ]
    return "\r\n".join([heading, *rows, ""])


def assert_labelled(data, classes=("chêne", "hêtre"), numbers=range(10)):
    X, names = everything(data)
    assert sorted(zip(X[:, 0, 0], names, strict=True)) == [(n, classes[n % 2]) for n in numbers]


@pytest.mark.parametrize(
    ("name", "heading", "row"),
    [
        ("IMG_{n}.png", "file,label", "IMG_{n}.png,{label}"),
        ("images/IMG_{n}.png", "", "IMG_{n}.png,{label}"),
        ("images/IMG_{n}.png", "Baum;Datei", "{label};images\\IMG_{n}.png"),
        ("images/IMG_{n}.PNG", "Image\tClass", "img_{n}\t {label} "),
        (
            "images/IMG_{n}.png",
            "sep=,\nMy trees,,\n,,\nfile,who,Label",
            "IMG_{n}.png,me,{label}\n,,",
        ),
        ("images/IMG_{n}.png", ",path,tree", "{n},C:/Users/me/old/IMG_{n}.png,{label}"),
        ("images/IMG_{n}.png", "file,class_id,class name", "IMG_{n}.png,{odd},{label}"),
        ("images/000{n}.png", "id,label", "{n},{label}"),
        ("images/a, {n}.png", "file, label", '"a, {n}.png", "{label}"'),
        ("day{n}/1.png", "file,label", "./day{n}/1.png,{label}"),
        ("day{odd}/{n}.png", "file,label", "{n}.png,{label}"),
    ],
)
def test_tables_as_people_write_them(tmp_path, name, heading, row):
    root = pictures(tmp_path / "d", name)
    (root / "Labels.CSV").write_bytes(table(heading, row).encode())
    assert_labelled(load(root))
    assert_same(load(shutil.make_archive(tmp_path / "a", "gztar", tmp_path, "d")), load(root))


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        *((e, ("chêne", "hêtre")) for e in ("utf-8-sig", "utf-16", "cp1252", "mac_roman")),
        ("utf-16", ("кошка", "собака")),
        ("cp1252", ("niño", "café")),
        ("cp1251", ("кошка", "собака")),
        ("gbk", ("小猫", "小狗")),
        ("ascii", ("0", "1")),
        ("ascii", ("A", "a")),
    ],
)
def test_encodings_and_class_names(tmp_path, encoding, classes):
    root = pictures(tmp_path / "d", "{n}.png")
    (root / "labels.csv").write_bytes(table("id,label", "{n},{label}", classes).encode(encoding))
    assert_labelled(load(root), classes)


@pytest.mark.parametrize("by", ["column", "folders", "tables"])
def test_a_division_is_kept(tmp_path, by):
    root = pictures(tmp_path / "d", "{split}/{n}.png" if by == "folders" else "{n}.png")
    files = {
        "column": {"labels": table("file,label,split", "{n}.png,{label},{split}")},
        "folders": {"labels": table("file,label", "{n}.png,{label}")},
        "tables": {
            "train": table("file,label", "{n}.png,{label}", numbers=range(6)),
            "test": table("file,label", "{n}.png,{label}", numbers=range(6, 10)),
        },
    }
    for name, text in files[by].items():
        (root / f"{name}.csv").write_bytes(text.encode())
    assert_labelled(load(root))
    assert sorted(load(root).X_test[:, 0, 0]) == [6, 7, 8, 9]


def test_pictures_without_rows_and_rows_without_pictures_are_named(tmp_path):
    root = pictures(tmp_path / "d", "day{odd}/{n}.png")
    text = table("file,label", "day{odd}/{n}.png,{label}", numbers=range(8))
    (root / "labels.csv").write_bytes(f"{text}day0/8.png,\nday0/9.png,chêne".encode())
    with pytest.warns(UserWarning) as caught:
        assert_labelled(load(root), numbers=range(8))
    unlabelled, absent = (str(warning.message) for warning in caught)
    assert unlabelled.endswith(":\n  day0/8.png\n  day1/9.png") and absent.endswith("day0/9.png")


@pytest.mark.parametrize(
    "text", ["ClassId,Name\n0,oak\n1,beech", table("file,label", "{n}.png,{odd}", numbers=range(6))]
)
def test_a_table_that_adds_nothing_leaves_class_folders_alone(tmp_path, text):
    root = pictures(tmp_path / "d", "tree{odd}/{n}.png")
    (root / "labels.csv").write_text(text)
    assert_labelled(load(root), ("tree0", "tree1"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("{n}.png", table("file,oak,sunny", "{n}.png,{odd},{odd}"), "Which column.*\n  oak"),
        ("{n}.png", table("file,label", "{n}.png,{label}") + "3.png,ash", "one label"),
        ("{n}/x.png", table("file,label", "x.png,{label}"), "could be any of these"),
        ("{n}.png", table("file,label,set", "{n}.png,{label},test") + "1,a,spare", "\n  spare"),
        ("{n}.png", table("file,label", "other{n}.png,{label}"), "labels.csv names none"),
        ("images/{n}.png", "file,label", "labels.csv names none"),
    ],
)
def test_unclear_tables_are_explained(tmp_path, name, text, message):
    (pictures(tmp_path / "d", name) / "labels.csv").write_bytes(text.encode())
    with pytest.raises(DataError, match=message):
        load(tmp_path / "d")


@pytest.mark.parametrize(
    ("title", "train", "test"),
    [
        *((title, "train", "test") for title in ("phase", "dataset", "fold", "")),
        ("Usage", "Training", "PublicTest"),
        ("is_test", "0", "1"),
        ("isTrain", "1.0", "0.0"),
        ("is_valid", "False", "True"),
        ("is_train,is_test", "1,0", "0,1"),
    ],
)
def test_a_column_that_divides_is_known_by_its_values(tmp_path, title, train, test):
    root = pictures(tmp_path / "d", "{n}.png")
    text = table(f"file,{title},tree", "{n}.png,{split},{label}")
    text = text.replace(",train,", f",{train},").replace(",Test,", f",{test},")
    (root / "labels.csv").write_bytes(text.encode())
    assert_labelled(load(root))
    assert sorted(load(root).X_test[:, 0, 0]) == [6, 7, 8, 9]


@pytest.mark.parametrize(
    ("heading", "row"), [("file,kind", "{n},{label}"), ("file,label,test_ok", "{n},{label},{odd}")]
)
def test_other_columns_do_not_divide(tmp_path, heading, row):
    root, classes = pictures(tmp_path / "d", "{n}.png"), ("toy train", "test tube")
    (root / "labels.csv").write_bytes(table(heading, row, classes).encode())
    assert_labelled(load(root), classes)
    assert len(load(root).X_test) == 2


def test_columns_that_divide_differently_are_refused(tmp_path):
    text = table("file,label,phase,is_test", "{n}.png,{label},{split},{odd}")
    (pictures(tmp_path / "d", "{n}.png") / "labels.csv").write_bytes(text.encode())
    with pytest.raises(DataError, match="different test sets.*\n  phase\n  is_test"):
        load(tmp_path / "d")


def test_1_and_1_point_0_are_one_class(tmp_path):
    text = table("file,label", "{n}.png,{odd}", numbers=range(6))
    text += table("", "{n}.png,{odd}.0", numbers=range(6, 10))
    (pictures(tmp_path / "d", "{n}.png") / "labels.csv").write_bytes(text.encode())
    assert_labelled(load(tmp_path / "d"), ("0", "1"))
