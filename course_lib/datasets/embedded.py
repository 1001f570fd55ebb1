"""The images that come with the library. `files/CREDITS.md` says whose they are."""

from pathlib import Path

import numpy as np

from course_lib.datasets.dataset import Dataset
from course_lib.datasets.errors import naming_missing_packages

FILES = Path(__file__).parent / "files"
PHOTOGRAPHS = ("cat", "coffee")
FASHION_CLASSES = (
    "T-shirt/top",
    "Trouser",
    "Pullover",
    "Dress",
    "Coat",
    "Sandal",
    "Shirt",
    "Sneaker",
    "Bag",
    "Ankle boot",
)


def fashion_sample() -> Dataset:
    """6,000 training and 1,000 test images of Fashion-MNIST, balanced and shuffled."""
    with np.load(FILES / "fashion-sample.npz") as arrays:
        return Dataset(
            arrays["X_train"],
            arrays["y_train"].astype(np.intp),  # a browser's np.bincount refuses int64
            arrays["X_test"],
            arrays["y_test"].astype(np.intp),
            class_names=list(FASHION_CLASSES),
            name="Fashion-MNIST sample",
            is_default=True,
        )


@naming_missing_packages()
def photograph(name: str = "cat") -> np.ndarray:
    """A colour photograph as uint8: "cat" (300 x 451 x 3) or "coffee" (400 x 600 x 3)."""
    if name not in PHOTOGRAPHS:
        raise ValueError(f"There is no photograph called {name!r}. Choose one of {PHOTOGRAPHS}.")
    from PIL import Image  # here, so that the sample loads without Pillow

    with Image.open(FILES / f"{name}.png") as picture:
        return np.array(picture.convert("RGB"))
