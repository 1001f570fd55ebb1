"""The choices that turn a data set's pictures into 8-bit pixels, made once for all of them."""

from dataclasses import dataclass

import numpy as np

from course_lib._support.validation import Array
from course_lib.datasets.errors import DataError

Scale = tuple[float, float]  # the values that become 0 and 255
Size = tuple[int, int]  # height, width
Bands = tuple[int, ...]  # counted from 1

WHITE = 255


@dataclass(frozen=True)
class Preparation:
    """How `load` made the pixels, so that `load_pictures` can make new ones in the same way."""

    bands: Bands | None = None
    background: int = WHITE  # the grey level behind transparent pictures
    scale: Scale | None = None  # for pictures that are not 8-bit
    fraction_scale: Scale | None = None  # for floats up to about 1 among far larger whole numbers

    def pixels(self, values: Array) -> Array:
        """`values` as uint8. Those beyond the scale are clipped, and NaN becomes 0."""
        if values.dtype == np.uint8:
            return values
        scale = (self.fraction_scale if values.dtype.kind == "f" else None) or self.scale
        assert scale, "the values must be measured before they are scaled"
        low, high = scale
        with np.errstate(over="ignore"):  # a marker for "no data" may be the largest float
            levels = values.astype(float_type(values))  # a copy, changed in place from here on
            levels -= low
            levels *= WHITE / (high - low)
        levels[np.isnan(levels)] = 0
        return np.rint(levels.clip(0, WHITE, out=levels), out=levels).astype(np.uint8)


def float_type(values: Array) -> np.dtype:
    """The smallest type of float that holds `values` without rounding them."""
    return np.result_type(values, np.float32)


def chosen_bands(values: Array, bands: Bands | None, name: str) -> Array:
    """One band (...) or three (... x 3) of `values`, whose last axis is the bands."""
    count = values.shape[-1]
    if bands is None and count not in (1, 3):
        example = (1, 2, 3) if count > 3 else 1
        raise DataError(
            f"{name} has {count} bands. Name three to use as red, green and blue, or one to use "
            f"as grey, counting from 1: load(path, bands={example})."
        )
    if bands:
        if max(bands) > count:
            raise DataError(
                f"{name} has no band {max(bands)}: it has only {count}. Choose other bands, or "
                "remove it."
            )
        values = values[..., [band - 1 for band in bands]]
    return values[..., 0] if values.shape[-1] == 1 else values
