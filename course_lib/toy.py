"""Small sets of points in the plane, where a classifier can be drawn.

Each function returns `X` (`count` x 2, around the origin) and `y` (`count` labels). The classes
take turns, so every prefix is balanced, and one seed always gives the same points. `noise` is the
standard deviation of the scatter.
"""

import numpy as np

from course_lib._support.validation import Array, check_count, check_range


def blobs(
    count: int = 150, classes: int = 3, noise: float = 0.4, seed: int = 0
) -> tuple[Array, Array]:
    """Round clouds with centres spaced evenly on the unit circle (chapters 2 to 5)."""
    y, _ = _labels_and_positions(count, classes)
    return _scatter(_polar(1, 2 * np.pi * (y / classes + 1 / 8)), noise, seed), y


def xor(count: int = 200, noise: float = 0.3, seed: int = 0) -> tuple[Array, Array]:
    """Four clouds at (±1, ±1); the label is 1 where the two signs differ (chapter 3)."""
    corner, _ = _labels_and_positions(count, 4)
    return _scatter(_polar(np.sqrt(2), np.pi * (corner / 2 + 1 / 4)), noise, seed), corner % 2


def rings(
    count: int = 200, classes: int = 2, noise: float = 0.08, seed: int = 0
) -> tuple[Array, Array]:
    """Circles one inside another, the outermost of radius 1 (chapter 3)."""
    y, along = _labels_and_positions(count, classes)
    return _scatter(_polar((y + 1) / classes, 2 * np.pi * along), noise, seed), y


def moons(count: int = 200, noise: float = 0.15, seed: int = 0) -> tuple[Array, Array]:
    """Two half circles hooked into each other (chapter 2)."""
    y, along = _labels_and_positions(count, 2)
    upper = _polar(1, np.pi * along) - (0.5, 0.25)
    return _scatter(np.where(y[:, None] == 0, upper, -upper), noise, seed), y


def spiral(
    count: int = 300, classes: int = 3, noise: float = 0.03, seed: int = 0
) -> tuple[Array, Array]:
    """Arms that wind three quarters of a turn outwards, to radius 1 (chapter 7)."""
    y, along = _labels_and_positions(count, classes)
    angle = 2 * np.pi * (y / classes + 0.75 * along)
    return _scatter(_polar(0.1 + 0.9 * along, angle), noise, seed), y


def _labels_and_positions(count: int, classes: int) -> tuple[Array, Array]:
    """Return each point's class, and how far along that class's curve it lies, from 0 to 1."""
    check_count(count, "count")
    check_count(classes, "classes")
    turn, y = np.divmod(np.arange(count), classes)
    golden_ratio = (1 + np.sqrt(5)) / 2  # its multiples fill 0..1 evenly, however many are taken
    return y, (0.5 + turn * golden_ratio) % 1


def _polar(radius: Array | float, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _scatter(points: Array, noise: float, seed: int) -> Array:
    check_range(noise, "noise")
    return np.random.default_rng(seed).normal(points, noise)
