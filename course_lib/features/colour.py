"""The colour histogram: how much of an image each colour covers (chapter 7)."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.image_arguments import as_images, check_grid, check_levels
from course_lib._support.validation import Array
from course_lib.features.counting import in_batches, region_histograms


def colour_histogram(images: ArrayLike, levels: int = 4, grid: int = 1) -> Array:
    """Return the fraction of each image's pixels that have each colour (chapter 7).

    Each channel's 0..255 is cut into `levels` equal ranges. That makes `levels` shades for grey
    images and `levels**3` colours otherwise, with blue changing fastest. With a `grid` above 1,
    the histograms of `grid` x `grid` regions are laid end to end. One float32 row an image.
    """
    images = as_images(images)
    check_levels(levels, images)
    check_grid(grid, images.shape[1:3])
    colours = int(levels) ** images.shape[3]

    def describe(batch: Array) -> Array:
        level = (batch * (levels / 256)).astype(int)  # (n, H, W, C), each 0..levels-1
        colour = np.ravel_multi_index(tuple(np.moveaxis(level, 3, 0)), [levels] * batch.shape[3])
        return region_histograms(np.asarray(colour), colours, grid, grid).reshape(len(batch), -1)

    return in_batches(describe, images)
