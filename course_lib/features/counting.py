"""What the features share: working on a few images at a time, and counting by region."""

from collections.abc import Callable

import numpy as np

from course_lib._support.batching import by_blocks
from course_lib._support.validation import Array

BATCH_SIZE = 2**16  # numbers worked on at once: few enough to stay in the cache


def in_batches(describe: Callable[[Array], Array], images: Array) -> Array:
    """Return `describe(images)`, computed a few images at a time so as to need little memory."""
    return by_blocks(describe, images, BATCH_SIZE, "Describing images")


def region_histograms(
    kinds: Array, bins: int, rows: int, columns: int, weights: Array | None = None
) -> Array:
    """Cut N x H x W `kinds` (0..bins-1) into regions, and count each kind in each region.

    With `weights`, a position counts for its weight. The counts are divided by the region's
    area, and have shape N x rows x columns x bins.
    """
    N, H, W = kinds.shape
    row, column = np.arange(H) * rows // H, np.arange(W) * columns // W
    region = row[:, None] * columns + column  # (H, W)
    # One counter for each image, region and kind lets a single bincount fill them all.
    counter = (np.arange(N)[:, None, None] * rows * columns + region) * bins + kinds
    amounts = None if weights is None else weights.ravel()
    counts = np.bincount(counter.ravel(), amounts, minlength=N * rows * columns * bins)
    areas = np.bincount(region.ravel()).reshape(rows, columns, 1)
    return (counts.reshape(N, rows, columns, bins) / areas).astype(np.float32)
