"""Arrays saved with numpy.savez."""

import numpy as np
import pytest

from course_lib import load
from course_lib.datasets import DataError
from tests.lib.datasets.support import IMAGES, LABELS, everything


@pytest.mark.parametrize(
    "arrays",
    [
        {"x_train": IMAGES[:14], "y_train": LABELS[:14, None]}
        | {"x_test": IMAGES[14:], "y_test": LABELS[14:, None]},
        {"X": IMAGES / 255, "y": np.array(["0", "1"])[LABELS]},
        {"images": IMAGES.transpose(0, 3, 1, 2).astype(int), "labels": LABELS / 1},
        {"arr_0": IMAGES, "arr_1": LABELS},
        {"data": IMAGES, "target": LABELS + 0, "target_names": ["0", "1"]},
        {"images": IMAGES, "labels": LABELS, "x": np.arange(20), "y": np.arange(20)},
        {"X": IMAGES, "Y": LABELS, "class_names": ["0", "1"]},
    ],
)
def test_npz_spellings(tmp_path, arrays):
    np.savez(tmp_path / "a.npz", **arrays)
    data = load(tmp_path / "a.npz")
    assert data.class_names == ["0", "1"] and len(data.X_train) + len(data.X_test) == 20
    labels = {image.tobytes(): label for image, label in zip(IMAGES, LABELS, strict=True)}
    assert [labels[image.tobytes()] for image in data.X_train] == data.y_train.tolist()


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": IMAGES, "y": LABELS.astype(object)}, "pickle"),
        ({"pictures": IMAGES}, "holds pictures"),
        ({"X_train": IMAGES, "y_train": LABELS, "y_test": LABELS}, "X_test"),
        ({"X": IMAGES.reshape(20, -1), "y": LABELS}, "Reshape"),
        ({"X": np.ones((20, 9, 9, 5)), "y": LABELS}, "5 bands"),
        ({"X": IMAGES, "y": np.eye(2)[LABELS]}, "one-hot"),
        ({"X": IMAGES, "y": LABELS + 1, "class_names": ["a", "b"]}, "from 0 to 1"),
        ({"X": IMAGES, "y": np.arange(20)}, "one image each"),
    ],
)
def test_npz_mistakes(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(DataError, match=message):
        load(tmp_path / "a.npz")


@pytest.mark.parametrize(
    "keys",
    [
        "X y X_test y_test",
        "images labels test_images test_labels",
        "images labels images_test labels_test",
        "trainX trainY testX testY",
        "Xtr Ytr Xte Yte",
        "train_x train_y valid_x valid_y",
        "X y X_val y_val",
        "training_data training_labels testing_data testing_labels",
    ],
)
def test_the_test_set_is_kept_however_it_is_named(tmp_path, keys):
    parts = IMAGES[:13], LABELS[:13], IMAGES[13:], LABELS[13:]
    np.savez(tmp_path / "a.npz", **dict(zip(keys.split(), parts, strict=True)))
    data = load(tmp_path / "a.npz")
    for got, saved in zip(
        (data.X_train, data.y_train, data.X_test, data.y_test), parts, strict=True
    ):
        np.testing.assert_array_equal(got, saved)


def test_a_validation_set_joins_the_training_set_and_the_whole_is_not_added_again(tmp_path):
    cuts = {"train": slice(10), "val": slice(10, 14), "test": slice(14, 20)}
    arrays = {
        f"{k}_{s}": a[cut] for s, cut in cuts.items() for k, a in [("X", IMAGES), ("y", LABELS)]
    }
    np.savez(tmp_path / "a.npz", X=IMAGES, y=LABELS, **arrays)
    with pytest.warns(UserWarning, match="not loaded.*\n  X$"):
        data = load(tmp_path / "a.npz")
    np.testing.assert_array_equal(data.X_train, IMAGES[:14])
    np.testing.assert_array_equal(data.X_test, IMAGES[14:])


def test_test_images_without_labels_are_reported(tmp_path):
    np.savez(tmp_path / "a.npz", X=IMAGES[:15], y=LABELS[:15], X_test=IMAGES[15:])
    with pytest.warns(UserWarning, match="y_test:\n  X_test"):
        assert len(everything(load(tmp_path / "a.npz"))[0]) == 15


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_bands_of_an_npz(tmp_path, axes):
    X = np.concatenate([255 - IMAGES, IMAGES[..., ::-1]], axis=3).transpose(axes)
    np.savez(tmp_path / "a.npz", X=X[:16], y=LABELS[:16], X_test=X[16:], y_test=LABELS[16:])
    np.testing.assert_array_equal(load(tmp_path / "a.npz", bands=(6, 5, 4)).X_test, IMAGES[16:])
    np.testing.assert_array_equal(load(tmp_path / "a.npz", bands=6).X_test, IMAGES[16:, ..., 0])
