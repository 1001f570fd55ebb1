"""The colour histogram: how much of an image each colour covers (chapter 7)."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import Array, check_count, check_range
from course_lib.features.counting import as_images, check_grid, in_batches, region_histograms

MAX_COLOURS = 4096


def colour_histogram(images: ArrayLike, levels: int = 4, grid: int = 1) -> Array:
    """Return the fraction of each image's pixels that have each colour (chapter 7).

    Each channel's 0..255 is cut into `levels` equal ranges. That makes `levels` shades for grey
    images and `levels**3` colours otherwise, with blue changing fastest. With a `grid` above 1,
    the histograms of `grid` x `grid` regions are laid end to end. One float32 row an image.
    """
    images = as_images(images)
    check_count(levels, "levels")
    check_range(levels, "levels", 1, 256)
    check_grid(grid, images.shape[1:3])
    colours = int(levels) ** images.shape[3]
    if colours > MAX_COLOURS:
        raise ValueError(f"levels = {levels} makes {colours:,} colours. Choose 16 or fewer.")
    low, high = images.min(), images.max()
    if low < 0 or high > 255 or (images.dtype.kind == "f" and 0 < high <= 1):
        raise ValueError(
            f"Pixels must be on the scale 0 to 255, but these run from {low:g} to {high:g}. "
            "Pass the images as they were before any centring or scaling."
        )

    def describe(batch: Array) -> Array:
        level = (batch * (levels / 256)).astype(int)  # (n, H, W, C), each 0..levels-1
        colour = np.ravel_multi_index(tuple(np.moveaxis(level, 3, 0)), [levels] * batch.shape[3])
        return region_histograms(np.asarray(colour), colours, grid, grid).reshape(len(batch), -1)

    return in_batches(describe, images)
