"""The embedded images, names, options and the cache."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from course_lib import load, photograph
from course_lib.datasets import DataError, cache
from tests.lib.datasets.support import ROOT, assert_same, save


def test_embedded_and_held_out_images_are_balanced_shuffled_and_distinct():
    data, held_out = load(), np.load(ROOT / "assignments/held_out.npz")
    assert data.is_default and data.X_train.dtype == np.uint8
    for y, each in ((data.y_train, 600), (data.y_test, 100), (held_out["y"], 200)):
        assert np.bincount(y).tolist() == [each] * 10
        assert len(set(y[:100])) == 10
    images = np.concatenate([data.X_train, data.X_test, held_out["X"]])
    assert len({image.tobytes() for image in images}) == 9000


def test_sample_is_stratified_and_seeded():
    data = load()
    small = data.sample(train=200, test=50)
    assert np.bincount(small.y_train).tolist() == [20] * 10 and len(small.X_test) == 50
    assert_same(small, data.sample(train=200, test=50))
    assert (small.X_train != data.sample(train=200, seed=1).X_train).any()
    assert data.sample(train=6000, test=5000) is data


def test_photographs():
    assert photograph("cat").shape == (300, 451, 3) and photograph("coffee").shape == (400, 600, 3)
    with pytest.raises(ValueError, match="coffee"):
        photograph("dog")


def test_course_data_changes_only_the_default(pets, monkeypatch):
    monkeypatch.setenv("COURSE_DATA", str(pets))
    assert load().name == "my pets" and not load().is_default
    assert load("sample").is_default and load("Sample", size=14).X_test.shape == (1000, 14, 14)


def test_the_cache_is_used_until_a_file_changes(pets, monkeypatch):
    first = load(pets)
    with monkeypatch.context() as patch:
        patch.setattr("course_lib.datasets.reading.read_files", None)
        assert_same(load(pets), first)
    before = (pets / "cat/0.png").stat()
    save(pets / "cat/0.png", Image.new("L", (8, 6), 99))
    os.utime(pets / "cat/0.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    edited = load(pets)
    assert max(edited.X_train.max(), edited.X_test.max()) == 99
    (pets / "cat").rename(pets / "dog")
    assert load(pets).class_names[0] == "dog"


def test_a_damaged_or_unwritable_cache_costs_only_time(pets, tmp_path, monkeypatch):
    first = load(pets)
    [entry] = (tmp_path / "cache/decoded").iterdir()
    entry.write_bytes(entry.read_bytes()[:500])
    assert_same(load(pets), first)
    monkeypatch.setenv("COURSE_CACHE", str(entry / "not a folder"))
    with pytest.warns(UserWarning, match="Cannot write in .*COURSE_CACHE"):
        assert_same(load(pets), first)


def test_unknown_sources_and_sizes(tmp_path):
    with pytest.raises(DataError, match="no file or folder 'cifar100'.*cifar10"):
        load("cifar100")
    with pytest.raises(DataError, match="size must be"):
        load(size=0)
    (tmp_path / "data_batch_1").write_bytes(b"\x80\x02}q")
    with pytest.raises(DataError, match="pickled"):
        load(tmp_path)


def test_what_an_earlier_release_cached_is_not_used(pets, tmp_path, monkeypatch):
    right = load(pets)
    [entry] = (tmp_path / "cache/decoded").iterdir()
    with np.load(entry) as stored:
        ruined = dict(stored) | {"X_train": 0 * right.X_train}
    np.savez(entry, **ruined)
    assert load(pets).X_train.max() == 0
    monkeypatch.setattr(cache, "_code_version", lambda: "other code")
    assert_same(load(pets), right)


@pytest.mark.parametrize("bands", [0, (1, 2), "red", (1, 2, 3.5)])
def test_bands_must_be_one_or_three_numbers(pets, bands):
    with pytest.raises(DataError, match="counting from 1"):
        load(pets, bands=bands)


@pytest.mark.parametrize(
    "call", ["photograph()", "load('.')", "load('sample', 8)", "load_pictures('.', load('sample'))"]
)
def test_without_pillow_the_error_says_how_to_install_it(pets, monkeypatch, call):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    code = "import sys; sys.modules['PIL'] = None\n"
    code += f"from course_lib import load, load_pictures, photograph\n{call}"
    run = subprocess.run([sys.executable, "-c", code], cwd=pets, capture_output=True, text=True)
    assert "MissingPackage" in run.stderr and "pip install pillow`" in run.stderr
