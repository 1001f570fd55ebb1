"""From pictures to rows of numbers: grey, flattening, standardizing and the bias trick."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.batching import by_blocks, row_blocks
from course_lib._support.validation import Array, as_matrix, as_numbers

LUMINANCE = (0.299, 0.587, 0.114)  # how bright red, green and blue look (ITU-R BT.601)


def to_grey(images: ArrayLike) -> Array:
    """Turn colour into grey, as a weighted sum of red, green and blue (chapter 1).

    `images` is H x W x 3 or N x H x W x 3. The result loses the last axis and holds floats on
    the same scale (float32 for uint8 pixels).
    """
    images = as_numbers(images, "images")
    if images.shape[-1:] != (3,):
        raise ValueError(
            f"The last axis must hold red, green and blue, but the shape is {images.shape}. "
            "Grey images need no conversion; drop a fourth channel with images[..., :3]."
        )
    weights = np.array(LUMINANCE, dtype=np.result_type(images, np.float32))
    return by_blocks(lambda few: few @ weights, images)  # never a float copy of them all


def flatten(images: ArrayLike) -> Array:
    """Unroll N images (N x H x W, or N x H x W x C) into an N x D matrix (chapter 1).

    Pixels are read row by row, each with its channels together. The dtype is kept.
    """
    return as_matrix(images, "images")  # images.reshape(len(images), -1), after checks


def feature_statistics(X_train: ArrayLike) -> tuple[Array, Array]:
    """Return the mean and standard deviation of each of the D features (chapter 1).

    Give it the training set only, N x D or N images. A feature that never varies gets a
    deviation of 1, so that `standardize` can divide by it.
    """
    X = as_matrix(X_train, "X_train")
    mean = X.mean(axis=0, dtype=np.float64)
    blocks = row_blocks(X)  # never a float64 copy of all of X
    std = np.sqrt(sum(((block - mean) ** 2).sum(axis=0) for block in blocks) / len(X))
    std[X.min(axis=0) == X.max(axis=0)] = 1
    dtype = np.result_type(X, np.float32)
    return mean.astype(dtype), std.astype(dtype)


def standardize(X: ArrayLike, mean: ArrayLike, std: ArrayLike) -> Array:
    """Centre and scale `X` (N x D, or N images) with the training set's statistics (chapter 1).

    `mean` and `std` hold D numbers each, from `feature_statistics`, or one number for all
    features. The result is N x D floats (float32 for uint8 pixels).
    """
    mean, std = as_numbers(mean, "mean").ravel(), as_numbers(std, "std").ravel()
    features = max(mean.size, std.size)
    if {mean.size, std.size} - {1, features}:
        raise ValueError(
            f"mean has {mean.size} numbers but std has {std.size}. "
            "Take both from feature_statistics(X_train)."
        )
    X = as_matrix(X, features=features if features != 1 else None)
    if not np.all(std > 0):
        raise ValueError("std must be above 0. Take it from feature_statistics(X_train).")
    X = X.astype(np.result_type(X, np.float32))  # a copy, and floats cannot wrap round
    X -= mean
    X /= std
    return X


def add_bias_column(X: ArrayLike) -> Array:
    """The bias trick: append a 1 to every example, making N x D into N x (D + 1) (chapter 3).

    The last column of the weights then plays the part of the bias. The dtype is kept.
    """
    X = as_matrix(X)
    ones = np.ones((len(X), 1), dtype=X.dtype)
    return np.hstack([X, ones])
