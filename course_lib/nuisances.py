"""Changes that move every pixel and leave the label alone (chapter 1).

Each function takes one image, H x W or H x W x C, and returns a new one of the same shape.
uint8 stays uint8, rounded and clipped to 0..255; anything else comes back as floats.
`fill` is the value, or colour, given to pixels that the image no longer covers.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import (
    Array,
    as_floats,
    as_numbers,
    check_count,
    check_positive,
    check_range,
)

STRIP_PIXELS = 2**13  # resampled at once: few enough to stay in the cache


def shift(image: ArrayLike, right: float = 0, down: float = 0, fill: ArrayLike = 0) -> Array:
    """Move an image by some pixels; negative amounts go left and up (chapter 1)."""
    image = _as_image(image, right=right, down=down)
    rows, columns = _offsets_from_centre(image)
    return _resample(image, rows - down, columns - right, fill)


def rotate(image: ArrayLike, degrees: float, fill: ArrayLike = 0) -> Array:
    """Turn an image anticlockwise about its centre (chapter 1)."""
    image = _as_image(image, degrees=degrees)
    rows, columns = _offsets_from_centre(image)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return _resample(image, cos * rows + sin * columns, cos * columns - sin * rows, fill)


def scale(image: ArrayLike, factor: float, fill: ArrayLike = 0) -> Array:
    """Magnify an image about its centre; a `factor` below 1 shrinks it (chapter 1)."""
    image = _as_image(image)
    check_positive(factor, "factor")
    rows, columns = _offsets_from_centre(image)
    return _resample(image, rows / factor, columns / factor, fill)


def deform(image: ArrayLike, amount: float, seed: int = 0, fill: ArrayLike = 0) -> Array:
    """Bend an image in smooth waves, by up to `amount` of its size; try 0.05 (chapter 1)."""
    image = _as_image(image, amount=amount)
    height, width = image.shape[:2]
    rows, columns = _offsets_from_centre(image)
    phases = np.random.default_rng(seed).random(2)
    down = amount * height * np.sin(2 * np.pi * (columns / width + phases[0]))
    right = amount * width * np.sin(2 * np.pi * (rows / height + phases[1]))
    return _resample(image, rows - down, columns - right, fill)


def clutter(image: ArrayLike, pieces: int, seed: int = 0) -> Array:
    """Scatter `pieces` scraps of the image's middle round its edges (chapter 1).

    A scrap is a fifth of the image across. With one seed, more pieces add to the same scene.
    """
    image = _as_image(image)
    check_count(pieces, "pieces", minimum=0)
    rng = np.random.default_rng(seed)
    size = np.maximum(np.array(image.shape[:2]) // 5, 1)
    room = image.shape[:2] - size
    cluttered = image.copy()
    for _ in range(pieces):
        source, target = rng.uniform(0.25, 0.75, 2), rng.random(2)
        target[rng.integers(2)] = rng.integers(2)  # against one of the four edges
        scrap = image[_window(source * room, size)]
        cluttered[_window(target * room, size)] = scrap
    return cluttered


def occlude(image: ArrayLike, fraction: float, fill: ArrayLike = 0) -> Array:
    """Hide `fraction` (0 to 1) of an image's area behind a central rectangle (chapter 1)."""
    image = _as_image(image)
    check_range(fraction, "fraction", 0, 1)
    size = np.rint(np.array(image.shape[:2]) * math.sqrt(fraction)).astype(int)
    hidden = image.astype(np.float64)
    hidden[_window((image.shape[:2] - size) // 2, size)] = _as_fill(fill, image)
    return _like(image, hidden)


def lighting(image: ArrayLike, gain: float = 1, offset: float = 0) -> Array:
    """Relight an image: multiply every value by `gain`, then add `offset` (chapter 1)."""
    image = _as_image(image, gain=gain, offset=offset)
    return _like(image, gain * image.astype(np.float64) + offset)


def _as_image(image: ArrayLike, **amounts: float) -> Array:
    for name, amount in amounts.items():
        check_range(amount, name, -math.inf)
    image = as_numbers(image, "image")
    if image.size == 0 or not (image.ndim == 2 or (image.ndim == 3 and image.shape[2] <= 4)):
        raise ValueError(
            f"image must be one picture, H x W or H x W x C, but its shape is {image.shape}. "
            "Reshape a flattened one, and change several in a loop."
        )
    return image if image.dtype == np.uint8 else as_floats(image, "image")


def _as_fill(fill: ArrayLike, image: Array) -> Array:
    fill = as_numbers(fill, "fill")
    if fill.shape not in {(), (1,), image.shape[2:]}:
        raise ValueError(
            f"fill must be one number, or one for each channel, but it has shape {fill.shape} "
            f"and the image {image.shape}."
        )
    return fill


def _like(image: Array, values: Array) -> Array:
    if image.dtype == np.uint8:
        values = np.rint(values).clip(0, 255)
    return values.astype(image.dtype)


def _window(corner: Array, size: Array) -> tuple[slice, slice]:
    top, left = np.rint(corner).astype(int)
    return slice(top, top + size[0]), slice(left, left + size[1])


def _offsets_from_centre(image: Array) -> tuple[Array, Array]:
    height, width = image.shape[:2]
    return np.arange(height)[:, None] - (height - 1) / 2, np.arange(width) - (width - 1) / 2


def _resample(image: Array, rows: Array, columns: Array, fill: ArrayLike) -> Array:
    """Read the image at offsets from its centre, blending the four nearest pixels."""
    height, width = image.shape[:2]
    rows = (rows + (height + 1) / 2).clip(0, height + 1)  # positions in a frame of `fill`
    columns = (columns + (width + 1) / 2).clip(0, width + 1)
    top, left = rows.astype(int), columns.astype(int)
    down, right = rows - top, columns - left
    stride = width + 3
    corner = top * stride + left  # the top left one of the four, counting along the rows

    planes = np.moveaxis(np.atleast_3d(image), 2, 0)  # (C, H, W)
    framed = np.empty((len(planes), height + 3, stride))
    framed[:] = _as_fill(fill, image).reshape(-1, 1, 1)
    framed[:, 1:-2, 1:-2] = planes
    pixels = framed.reshape(len(planes), -1)

    def blend(strip: slice) -> Array:
        at, across, below = (a[strip] for a in np.broadcast_arrays(corner, right, down))
        upper = (1 - across) * pixels.take(at, 1) + across * pixels.take(at + 1, 1)
        at = at + stride
        lower = (1 - across) * pixels.take(at, 1) + across * pixels.take(at + 1, 1)
        return _like(image, (1 - below) * upper + below * lower)

    step = 1 + STRIP_PIXELS // width
    strips = [blend(slice(start, start + step)) for start in range(0, height, step)]
    return np.dstack(list(np.concatenate(strips, axis=1))).reshape(image.shape)
