"""What the tests of loading share. Every file and server is made by a test."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[3]
IMAGES = np.random.default_rng(0).integers(0, 256, (20, 32, 32, 3), dtype=np.uint8)
LABELS = np.arange(20, dtype=np.uint8) % 2


def save(path, picture, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, **options)
    return path


def make_folder(root, folders, each=5):
    """Flat grey pictures whose value is 10 x the folder's position + the picture's number."""
    for position, folder in enumerate(folders):
        for number in range(each):
            save(root / folder / f"{number}.png", Image.new("L", (8, 6), 10 * position + number))
    return root


def folders_of(X):
    return X[:, 0, 0] // 10


def assert_same(a, b):
    for field in ("X_train", "y_train", "X_test", "y_test", "class_names"):
        np.testing.assert_array_equal(getattr(a, field), getattr(b, field))


def everything(data):
    """(images, class name of each) for both sets together."""
    y = np.concatenate([data.y_train, data.y_test])
    return np.concatenate([data.X_train, data.X_test]), [data.class_names[label] for label in y]


def without(monkeypatch, *packages):
    for package in packages:
        monkeypatch.setitem(sys.modules, package, None)
