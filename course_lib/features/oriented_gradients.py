"""The histogram of oriented gradients, or HOG, of Dalal and Triggs (chapter 7).

It records which way the edges run in each part of an image, in three steps: a gradient for
each pixel, a histogram for each cell of pixels, and a common scale for each block of cells.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from course_lib._support.image_arguments import as_images
from course_lib._support.validation import Array, check_count
from course_lib.features.counting import in_batches, region_histograms

BLOCK = 2  # cells along the side of a block
CAP = 0.2  # the most that one bin may keep of a block of length 1


def image_gradients(images: ArrayLike) -> tuple[Array, Array]:
    """Return how fast N images brighten downwards and rightwards, each N x H x W (chapter 7).

    Each is the difference between a pixel's two neighbours, or 0 where one is missing.
    In colour, each pixel takes the channel that changes most.
    """
    images = as_images(images)
    channels = np.moveaxis(images, 3, 0).astype(np.result_type(images, np.float32), order="C")
    down, right = np.zeros_like(channels), np.zeros_like(channels)  # (C, N, H, W)
    down[:, :, 1:-1] = channels[:, :, 2:] - channels[:, :, :-2]
    right[..., 1:-1] = channels[..., 2:] - channels[..., :-2]
    if len(channels) == 1:  # grey: there is no channel to choose
        return down[0], right[0]
    strongest = np.argmax(down**2 + right**2, axis=0, keepdims=True)
    return np.take_along_axis(down, strongest, 0)[0], np.take_along_axis(right, strongest, 0)[0]


def orientation_histograms(images: ArrayLike, cell: int = 4, bins: int = 9) -> Array:
    """Return the edge strength in each direction, for each `cell` x `cell` square (chapter 7).

    The `bins` share out 0 to 180 degrees, measured clockwise from rightwards. The result is
    N x rows x columns x bins; pixels beyond the last whole cell are left out.
    """
    check_count(bins, "bins")
    down, right = image_gradients(images)
    rows, columns = count_cells(down.shape[1:], cell)
    down, right = (g[:, : rows * cell, : columns * cell] for g in (down, right))
    strength = np.sqrt(down**2 + right**2)
    degrees = np.degrees(np.arctan2(down, right, dtype=np.float64))  # -180 to 180
    direction = np.floor(degrees * bins / 180).astype(int) % bins  # opposites share a bin
    return region_histograms(direction, bins, rows, columns, weights=strength)


def hog_blocks(images: ArrayLike, cell: int = 4, bins: int = 9) -> Array:
    """Describe each overlapping block of 2 x 2 cells by a vector of length 1 (chapter 7).

    The result is N x (rows - 1) x (columns - 1) x (4 * bins). A block with no edges stays zero.
    """

    def describe(batch: Array) -> Array:
        cells = orientation_histograms(batch, cell, bins)
        windows = sliding_window_view(cells, (BLOCK, BLOCK), axis=(1, 2))  # (..., bins, 2, 2)
        blocks = np.moveaxis(windows, 3, -1).reshape(*windows.shape[:3], -1)
        return _unit_length(np.minimum(_unit_length(blocks), CAP))

    return in_batches(describe, as_images(images))


def hog(images: ArrayLike, cell: int = 4, bins: int = 9) -> Array:
    """Return the HOG features of N grey or colour images, one float32 row each (chapter 7).

    A row is the image's `hog_blocks` laid end to end. It equals scikit-image's `hog` with
    2 x 2 cells a block and "L2-Hys" normalization.
    """
    blocks = hog_blocks(images, cell, bins)
    return blocks.reshape(len(blocks), -1)


def count_cells(size: tuple[int, ...], cell: int) -> tuple[int, int]:
    """Return how many rows and columns of cells fit an image of `size`, refusing too few."""
    check_count(cell, "cell")
    height, width = size
    if min(size) < BLOCK * cell:
        raise ValueError(
            f"Images of {height} x {width} cannot hold {BLOCK} x {BLOCK} cells of {cell} pixels. "
            "Choose a smaller cell, or load larger images."
        )
    return height // cell, width // cell


def _unit_length(blocks: Array) -> Array:
    squares = np.einsum("...d,...d->...", blocks, blocks)[..., None]
    return blocks / np.sqrt(squares + 1e-10)  # the small term spares an empty block 0 / 0
