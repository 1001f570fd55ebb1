"""Lay transparent pictures on a background against which they can be seen."""

import numpy as np
from PIL import Image

from course_lib._support.validation import Array
from course_lib.datasets.preparation import WHITE

BACKGROUNDS = (WHITE, 0, 128, 192, 64)  # grey levels, the most wanted first
# Ink hardly shows on the background that is the nearest in all of red, green and blue.
NEAREST_BACKGROUND = np.abs(np.subtract.outer(range(256), BACKGROUNDS)).argmin(axis=1)
LEAST_CLEAR = 0.1  # a picture with less transparency, such as round corners, suits any background
MUCH_HIDDEN = 0.4
ALL_HIDDEN = 0.99
SAMPLE_SIDE = 128


def hidden_shares(picture: Image.Image) -> Array:
    """For each of BACKGROUNDS, the share of an RGBA picture's ink that would not show on it."""
    if max(picture.size) > SAMPLE_SIDE:
        picture = picture.resize((SAMPLE_SIDE, SAMPLE_SIDE), Image.Resampling.NEAREST)
    pixels = np.frombuffer(picture.tobytes(), np.uint8)
    red, green, blue, alpha = pixels.reshape(-1, 4).T
    ink = int(alpha.sum())
    if not 0 < ink < (1 - LEAST_CLEAR) * WHITE * len(alpha):
        return np.zeros(len(BACKGROUNDS))
    nearest = NEAREST_BACKGROUND.take(red)
    hidden = (nearest == NEAREST_BACKGROUND.take(green)) & (
        nearest == NEAREST_BACKGROUND.take(blue)
    )
    return np.bincount(nearest, alpha * hidden, len(BACKGROUNDS)) / ink


def best_background(shares: list[Array]) -> int:
    """The background that hides much of the fewest pictures, given each one's hidden shares."""
    spoiled = (np.array(shares) > MUCH_HIDDEN).sum(axis=0)
    return BACKGROUNDS[spoiled.argmin()]


def laid_on(background: int, picture: Image.Image, shares: Array) -> Image.Image:
    """An RGBA picture on `background`; or on another, if nothing at all would be seen."""
    if shares[BACKGROUNDS.index(background)] > ALL_HIDDEN:
        background = best_background([shares])
    paper = Image.new("RGBA", picture.size, (background,) * 3)
    return Image.alpha_composite(paper, picture).convert("RGB")
