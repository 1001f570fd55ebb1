"""Zips, tars, links and limits."""

import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from course_lib import load
from course_lib.datasets import DataError, errors
from tests.lib.datasets.support import assert_same, make_folder


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_archives_with_clutter_equal_the_clean_folder(pets, tmp_path, kind):
    clean = load(pets)
    (pets / "écureuil").rename(pets / "e\u0301cureuil")
    for clutter in (".DS_Store", "cat/._0.png", "cat/Thumbs.db", "__MACOSX/cat/0.png", "README.md"):
        (pets / clutter).parent.mkdir(parents=True, exist_ok=True)
        (pets / clutter).write_text("not a picture")
    assert_same(load(pets), clean)
    assert_same(load(shutil.make_archive(tmp_path / "pets", kind, tmp_path, pets.name)), clean)


def zip_with_a_class_spelled(spelling, tmp_path):
    folder = make_folder(tmp_path / "data", ["cat", "QQ"])
    archive = Path(shutil.make_archive(tmp_path / "data", "zip", folder))
    archive.write_bytes(archive.read_bytes().replace(b"QQ/", spelling))
    return archive


@pytest.mark.parametrize("spelling", ["é/", "é\\"])
def test_zips_that_do_not_declare_their_utf8(tmp_path, spelling):
    assert load(zip_with_a_class_spelled(spelling.encode(), tmp_path)).class_names[1] == "é"


def test_a_tar_downloaded_twice_loads(pets, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "pets", "gztar", pets))
    assert_same(load(archive.rename(tmp_path / "pets.tar (1).gz")), load(pets))


@pytest.mark.parametrize("name", ["../a/0.png", "/a/0.png", "C:\\a\\0.png"])
def test_archives_that_point_outside_are_refused(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, b"")
    with pytest.raises(DataError, match="points outside"):
        load(tmp_path / "a.zip")


def test_links_that_loop_dangle_or_sit_in_a_tar_are_refused(pets, tmp_path):
    (pets / "cat/link.png").symlink_to("gone.png")
    for source in (pets, shutil.make_archive(tmp_path / "pets", "tar", pets)):
        with pytest.raises(DataError, match="link.png"):
            load(source)
    (pets / "cat/link.png").unlink()
    (pets / "cat/loop").symlink_to(".")
    with pytest.raises(DataError, match="levels of folders"):
        load(pets)


@pytest.mark.parametrize("kind", ["zip", "gztar", "xztar", "tar"])
def test_an_archive_cut_short_is_refused(pets, tmp_path, kind):
    archive = Path(shutil.make_archive(tmp_path / "pets", kind, pets))
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 1024 * 768 or 300])
    with pytest.raises(DataError, match="Cannot read"):
        load(archive)


def test_a_tar_cut_between_two_pictures_is_refused(pets, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "pets", "tar", pets))
    with tarfile.open(archive) as whole:
        last = whole.getmembers()[-1].offset
    archive.write_bytes(archive.read_bytes()[:last])
    with pytest.raises(DataError, match="cut short"):
        load(archive)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("limit", ["FILES", "FILE_BYTES", "ARCHIVE_BYTES", "IMAGE_BYTES"])
def test_limits(pets, tmp_path, monkeypatch, limit, kind):
    monkeypatch.setattr(errors, f"MAX_{limit}", 20)
    with pytest.raises(DataError, match="The limit is 20 "):
        load(shutil.make_archive(tmp_path / "pets", kind, pets))


@pytest.mark.parametrize(
    ("word", "code_page"),
    [
        *((word, "cp850") for word in ("écureuil", "café", "Bär", "Größe", "niño", "maçã")),
        ("kočka", "cp852"),
        ("кошка", "cp866"),
        ("ねこ", "cp932"),
        ("小狗", "gbk"),
    ],
)
def test_a_zip_made_by_windows_keeps_its_accents(tmp_path, word, code_page):
    spelling = word.encode(code_page)
    stand_in = "Q" * len(spelling)
    folder = make_folder(tmp_path / "data", ["cat", stand_in])
    archive = Path(shutil.make_archive(tmp_path / "data", "zip", folder))
    archive.write_bytes(archive.read_bytes().replace(f"{stand_in}/".encode(), spelling + b"/"))
    assert set(load(archive).class_names) == {"cat", word}
