"""Checks on the pictures that the nuisances change and the features describe."""

import math

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import Array, as_floats, as_numbers, check_count, check_range

MAX_COLOURS = 4096


def as_image(image: ArrayLike, **amounts: float) -> Array:
    """Return one picture, as uint8 or floats, and check that the `amounts` are numbers."""
    for name, amount in amounts.items():
        check_range(amount, name, -math.inf)
    image = as_numbers(image, "image")
    if image.size == 0 or not (image.ndim == 2 or (image.ndim == 3 and image.shape[2] <= 4)):
        raise ValueError(
            f"image must be one picture, H x W or H x W x C, but its shape is {image.shape}. "
            "Reshape a flattened one, and change several in a loop."
        )
    return image if image.dtype == np.uint8 else as_floats(image, "image")


def as_fill(fill: ArrayLike, image: Array) -> Array:
    """Return one value, or one for each channel of the `image`."""
    fill = as_numbers(fill, "fill")
    if fill.shape not in {(), (1,), image.shape[2:]}:
        raise ValueError(
            f"fill must be one number, or one for each channel, but it has shape {fill.shape} "
            f"and the image {image.shape}."
        )
    return fill


def in_dtype_of(image: Array, values: Array) -> Array:
    """Return `values` in the dtype of `image`, rounded and clipped if that is uint8."""
    if image.dtype == np.uint8:
        values = np.rint(values).clip(0, 255)
    return values.astype(image.dtype)


def as_images(images: ArrayLike) -> Array:
    """Return N grey or colour images as N x H x W x C, keeping the dtype."""
    array = as_numbers(images, "images")
    grey = array.ndim == 3 and array.shape[2] > 4  # anything narrower is one colour image
    colour = array.ndim == 4 and array.shape[3] in (1, 3)
    if array.size == 0 or not (grey or colour):
        raise ValueError(
            f"images must be N x H x W (grey) or N x H x W x 3 (colour), not {array.shape}. "
            "Use images[None] for one image, and reshape flattened ones."
        )
    return array[..., None] if grey else array


def check_grid(grid: int, positions: tuple[int, ...]) -> None:
    """Refuse a `grid` so fine that some of its regions would hold none of the `positions`."""
    check_count(grid, "grid")
    if grid > min(positions):
        raise ValueError(
            f"grid = {grid} would leave some regions of these images empty. "
            f"Choose a grid of at most {min(positions)}."
        )


def check_levels(levels: int, images: Array) -> None:
    """Refuse N x H x W x C `images` whose channels cannot be cut into so many `levels`."""
    check_count(levels, "levels")
    check_range(levels, "levels", 1, 256)
    colours = int(levels) ** images.shape[3]
    if colours > MAX_COLOURS:
        raise ValueError(f"levels = {levels} makes {colours:,} colours. Choose 16 or fewer.")
    low, high = images.min(), images.max()
    if low < 0 or high > 255 or (images.dtype.kind == "f" and 0 < high <= 1):
        raise ValueError(
            f"Pixels must be on the scale 0 to 255, but these run from {low:g} to {high:g}. "
            "Pass the images as they were before any centring or scaling."
        )
