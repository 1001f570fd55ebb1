"""From pictures to rows of numbers: grey, flattening, standardizing and the bias trick."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.statistics import statistics_by_blocks
from course_lib._support.arguments import as_colour_images, as_examples_and_statistics
from course_lib._support.batching import by_blocks, is_small
from course_lib._support.validation import Array, as_examples, as_matrix, float_type

LUMINANCE = (0.299, 0.587, 0.114)  # how bright red, green and blue look (ITU-R BT.601)


def to_grey(images: ArrayLike) -> Array:
    """Turn colour into grey, as a weighted sum of red, green and blue (chapter 1).

    `images` is H x W x 3 or N x H x W x 3. The result loses the last axis and holds floats on
    the same scale (float32 for uint8 pixels).
    """
    images = as_colour_images(images)
    weights = np.array(LUMINANCE, float_type(images))
    return by_blocks(lambda few: few @ weights, images)  # a few at a time, to save memory


def flatten(images: ArrayLike) -> Array:
    """Unroll N images (N x H x W, or N x H x W x C) into an N x D matrix (chapter 1).

    Pixels are read row by row, each with its channels together. The dtype is kept.
    """
    images = as_examples(images, "images")
    return images.reshape(len(images), -1)


def feature_statistics(X_train: ArrayLike) -> tuple[Array, Array]:
    """Return the mean and standard deviation of each of the D features (chapter 1).

    Give it the training set only, N x D or N images. A feature that never varies gets a
    deviation of 1, so that `standardize` can divide by it.
    """
    X = as_matrix(X_train, "X_train")
    if is_small(X):
        mean, std = X.mean(axis=0, dtype=np.float64), X.std(axis=0, dtype=np.float64)
    else:  # the same numbers, without the large copy of X that X.std makes
        mean, std = statistics_by_blocks(X)
    never_varies = X.min(axis=0) == X.max(axis=0)
    std[never_varies] = 1
    return mean.astype(float_type(X)), std.astype(float_type(X))


def standardize(X: ArrayLike, mean: ArrayLike, std: ArrayLike) -> Array:
    """Centre and scale `X` (N x D, or N images) with the training set's statistics (chapter 1).

    `mean` and `std` hold D numbers each, from `feature_statistics`, or one number for all
    features. The result is N x D floats (float32 for uint8 pixels).
    """
    X, mean, std = as_examples_and_statistics(X, mean, std)
    X = X.astype(float_type(X))  # a copy, in floats: uint8 cannot go below zero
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
