"""Identical images are never on both sides of a split that the library makes."""

import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from course_lib import load, stratified_folds, stratified_split
from course_lib.datasets import DataError
from tests.lib.datasets.support import IMAGES, LABELS, assert_same, everything, save


def distinct(X):
    return {image.tobytes() for image in X}


def noise(root, folders=("a", "b")):
    for number, image in enumerate(IMAGES):
        save(root / folders[number % len(folders)] / f"{number}.png", Image.fromarray(image))
    return root


@pytest.mark.parametrize("folders", [("a", "b"), ("train/a", "train/b", "test/a", "test/b")])
@pytest.mark.parametrize("size", [None, 1])
def test_copies_change_nothing_but_are_reported(tmp_path, folders, size):
    root = noise(tmp_path / "d", folders)
    clean = load(root, size)
    assert len(everything(clean)[0]) == 20
    for file in [*(root / folders[0]).iterdir(), *(root / folders[1]).iterdir()]:
        shutil.copy(file, file.with_stem(f"{file.stem} (1)"))
    for _ in range(2):
        with pytest.warns(UserWarning, match=r"copies(?s:.*)a/0 \(1\).png"):
            assert_same(load(root, size), clean)


def test_different_pictures_that_shrink_to_the_same_pixels_are_not_copies(tmp_path):
    for number in range(10):
        pixels = np.zeros((40, 40), np.uint8)
        pixels[number, 0] = 1
        save(tmp_path / f"d/{number % 2}/{number}.png", Image.fromarray(pixels))
    X, _ = everything(load(tmp_path / "d", size=2))
    assert len(X) == 10 and len(distinct(X)) == 1


def test_a_picture_saved_again_in_another_class_is_left_out_of_both(tmp_path):
    save(noise(tmp_path / "d") / "b/again.bmp", Image.fromarray(IMAGES[0]))
    with pytest.warns(UserWarning, match="more than one class.*\n  b/again.bmp = a/0.png"):
        assert distinct(everything(load(tmp_path / "d"))[0]) == distinct(IMAGES[1:])


def test_a_given_test_set_is_kept_whole_and_its_leak_is_reported(tmp_path):
    np.savez(
        tmp_path / "a.npz", X=IMAGES[:12], y=LABELS[:12], X_test=IMAGES[11:], y_test=LABELS[11:]
    )
    with pytest.warns(UserWarning, match=r"flatter.*\n  X_test\[0\] = X\[11\]"):
        data = load(tmp_path / "a.npz")
    assert len(data.X_train) == 12 and len(data.X_test) == 9


def test_a_class_of_nothing_but_copies_is_explained(tmp_path):
    for number in range(3):
        save(noise(tmp_path / "d") / f"c/{number}.png", Image.new("RGB", (32, 32)))
    with pytest.raises(DataError, match="one image each.*\n  c\nThese copies"):
        load(tmp_path / "d")


@pytest.mark.filterwarnings("ignore:These copies")
@settings(deadline=None, derandomize=True, max_examples=25)
@given(st.lists(st.integers(0, 19), max_size=60), st.integers(0, 9))
def test_no_split_or_fold_shares_an_image(tmp_path_factory, copies, seed):
    picks = np.random.default_rng(seed).permutation([*range(20), *copies])
    X = IMAGES[picks, :5, :5]
    X[:, 2] = 0  # equal middle rows must not make images equal
    path = tmp_path_factory.mktemp("copies") / "a.npz"
    np.savez(path, X=X, y=LABELS[picks])
    data = load(path)
    folds = [data.X_train[fold] for fold in stratified_folds(data.y_train, 4, seed)]
    X_train, y_train, X_held, y_held = stratified_split(X, LABELS[picks], 0.3, seed)
    for parts in ([*folds, data.X_test], [X_train, X_held]):
        assert (
            sum(len(distinct(part)) for part in parts) == 20 == len(distinct(np.concatenate(parts)))
        )
    assert len(y_train) + len(y_held) == len(X) and len(distinct(X_held)) == 6
