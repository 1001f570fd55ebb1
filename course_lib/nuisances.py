"""Changes that move every pixel and leave the label alone (chapter 1).

Each function takes one image, H x W or H x W x C, and returns a new one of the same shape.
uint8 stays uint8, rounded and clipped to 0..255; anything else comes back as floats.
`fill` is the value, or colour, given to pixels that the image no longer covers.

To move pixels, we ask of each new pixel where in the old image it comes from. `resample` then
reads the old image at those places, blending the four nearest pixels.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.resampling import resample
from course_lib._support.image_arguments import as_fill, as_image, in_dtype_of
from course_lib._support.validation import Array, check_count, check_positive, check_range


def shift(image: ArrayLike, right: float = 0, down: float = 0, fill: ArrayLike = 0) -> Array:
    """Move an image by some pixels; negative amounts go left and up (chapter 1)."""
    image = as_image(image, right=right, down=down)
    rows, columns = _offsets_from_centre(image)
    return resample(image, rows - down, columns - right, fill)


def rotate(image: ArrayLike, degrees: float, fill: ArrayLike = 0) -> Array:
    """Turn an image anticlockwise about its centre (chapter 1)."""
    image = as_image(image, degrees=degrees)
    rows, columns = _offsets_from_centre(image)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return resample(image, cos * rows + sin * columns, cos * columns - sin * rows, fill)


def scale(image: ArrayLike, factor: float, fill: ArrayLike = 0) -> Array:
    """Magnify an image about its centre; a `factor` below 1 shrinks it (chapter 1)."""
    image = as_image(image)
    check_positive(factor, "factor")
    rows, columns = _offsets_from_centre(image)
    return resample(image, rows / factor, columns / factor, fill)


def deform(image: ArrayLike, amount: float, seed: int = 0, fill: ArrayLike = 0) -> Array:
    """Bend an image in smooth waves, by up to `amount` of its size; try 0.05 (chapter 1)."""
    image = as_image(image, amount=amount)
    height, width = image.shape[:2]
    rows, columns = _offsets_from_centre(image)
    phases = np.random.default_rng(seed).random(2)
    down = amount * height * np.sin(2 * np.pi * (columns / width + phases[0]))
    right = amount * width * np.sin(2 * np.pi * (rows / height + phases[1]))
    return resample(image, rows - down, columns - right, fill)


def clutter(image: ArrayLike, pieces: int, seed: int = 0) -> Array:
    """Scatter `pieces` scraps of the image's middle round its edges (chapter 1).

    A scrap is a fifth of the image across. With one seed, more pieces add to the same scene.
    """
    image = as_image(image)
    check_count(pieces, "pieces", minimum=0)
    rng = np.random.default_rng(seed)
    size = np.maximum(np.array(image.shape[:2]) // 5, 1)
    room = image.shape[:2] - size  # how far down and right a scrap's corner can go
    cluttered = image.copy()
    for _ in range(pieces):
        # Where the scrap is cut from and where it lands, as fractions of the room.
        source, target = rng.uniform(0.25, 0.75, 2), rng.random(2)
        target[rng.integers(2)] = rng.integers(2)  # against one of the four edges
        scrap = image[_window(source * room, size)]
        cluttered[_window(target * room, size)] = scrap
    return cluttered


def occlude(image: ArrayLike, fraction: float, fill: ArrayLike = 0) -> Array:
    """Hide `fraction` (0 to 1) of an image's area behind a central rectangle (chapter 1)."""
    image = as_image(image)
    check_range(fraction, "fraction", 0, 1)
    size = np.rint(np.array(image.shape[:2]) * math.sqrt(fraction)).astype(int)
    hidden = image.astype(np.float64)
    hidden[_window((image.shape[:2] - size) // 2, size)] = as_fill(fill, image)
    return in_dtype_of(image, hidden)


def lighting(image: ArrayLike, gain: float = 1, offset: float = 0) -> Array:
    """Relight an image: multiply every value by `gain`, then add `offset` (chapter 1)."""
    image = as_image(image, gain=gain, offset=offset)
    return in_dtype_of(image, gain * image.astype(np.float64) + offset)


def _window(corner: Array, size: Array) -> tuple[slice, slice]:
    """The rows and columns of a rectangle, given its top left `corner`."""
    top, left = np.rint(corner).astype(int)
    return slice(top, top + size[0]), slice(left, left + size[1])


def _offsets_from_centre(image: Array) -> tuple[Array, Array]:
    """How far each row lies below the centre (H x 1), and each column to its right (W)."""
    height, width = image.shape[:2]
    return np.arange(height)[:, None] - (height - 1) / 2, np.arange(width) - (width - 1) / 2
