"""HOG side by side with scikit-image, and the time and memory of the other features.

Usage: python benchmarks/features.py CIFAR10_PATH   (needs scikit-image)
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from skimage import feature
from timing import best_time, duration, hardware, peak_megabytes, print_table

from course_lib import BagOfWords, colour_histogram, hog, load, photograph
from course_lib._support.validation import Array


def skimage_hog(images: Array, cell: int) -> Array:
    axis = -1 if images.ndim == 4 else None
    return np.array([feature.hog(x, 9, (cell, cell), (2, 2), channel_axis=axis) for x in images])


def against_scikit_image(cifar: Array) -> Iterator[list[str]]:
    stacks = {
        "5,000 CIFAR-10 images": cifar[:5000],
        "6,000 Fashion-MNIST images": load("sample").X_train,
        "One 400 x 600 photograph": photograph("coffee")[None],
    }
    for name, images in stacks.items():
        for cell in (4, 8):
            ours, features = best_time(partial(hog, images, cell))
            theirs, expected = best_time(partial(skimage_hog, images, cell), repeats=2)
            figures = duration(ours), duration(theirs), f"{theirs / ours:.1f}x"
            yield [f"{name}, cell {cell}", *figures, f"{np.abs(features - expected).max():.0e}"]


def at_full_size(images: Array) -> Iterator[list[str]]:
    features: dict[str, Callable[[Array], Array]] = {
        "hog": hog,
        "colour_histogram": colour_histogram,
        "BagOfWords, fit and transform": lambda X: BagOfWords().fit(X).transform(X),
    }
    for name, describe in features.items():
        seconds, result = best_time(partial(describe, images), repeats=1)
        kept = result.nbytes / 1e6
        working = peak_megabytes(partial(describe, images)) - kept
        yield [name, duration(seconds), f"{kept:.0f} MB", f"{working:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cifar10")
    images = load(parser.parse_args().cifar10).X_train
    header = ["HOG", "course_lib", "scikit-image", "Speed-up", "Largest difference"]
    print_table(header, against_scikit_image(images))
    print()
    header = [f"{len(images):,} CIFAR-10 images", "Time", "Result", "Other memory"]
    print_table(header, at_full_size(images))
    print(f"\n{hardware()}")


if __name__ == "__main__":
    main()
