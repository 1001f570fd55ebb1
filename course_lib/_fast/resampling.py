"""Reading an image between its pixels, a strip of rows at a time."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.image_arguments import as_fill, in_dtype_of
from course_lib._support.validation import Array

STRIP_PIXELS = 2**13  # resampled at once: few enough to stay in the cache


def resample(image: Array, rows: Array, columns: Array, fill: ArrayLike) -> Array:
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
    framed[:] = as_fill(fill, image).reshape(-1, 1, 1)
    framed[:, 1:-2, 1:-2] = planes
    pixels = framed.reshape(len(planes), -1)

    def blend(strip: slice) -> Array:
        at, across, below = (a[strip] for a in np.broadcast_arrays(corner, right, down))
        upper = (1 - across) * pixels.take(at, 1) + across * pixels.take(at + 1, 1)
        at = at + stride
        lower = (1 - across) * pixels.take(at, 1) + across * pixels.take(at + 1, 1)
        return in_dtype_of(image, (1 - below) * upper + below * lower)

    step = 1 + STRIP_PIXELS // width
    strips = [blend(slice(start, start + step)) for start in range(0, height, step)]
    return np.dstack(list(np.concatenate(strips, axis=1))).reshape(image.shape)
