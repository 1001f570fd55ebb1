"""Keep one of each image, so that no later split can put a copy on each side."""

from collections.abc import Sequence

import numpy as np

from course_lib._support.validation import Array
from course_lib.datasets.errors import note


def without_copies(
    originals: Array, y: Array, is_test: Array, titles: Sequence[str]
) -> tuple[Array, list[str]]:
    """(Indices of the distinct images outside the test set, warnings about the rest.)

    `originals` has the same number for identical images. A given test set is left as it is.
    """

    def title(index: int) -> str:
        return titles[index] if titles else f"image {index}"

    def pairs(copies: Array) -> list[str]:
        return [f"{title(copy)} = {title(first[originals[copy]])}" for copy in copies]

    rest = np.flatnonzero(~is_test)
    groups, places = np.unique(originals[rest], return_index=True)
    first = np.full(len(y), -1)  # for each group of identical images, its first in `rest`
    first[groups] = rest[places]
    kept_instead = first[originals[rest]]
    is_copy = kept_instead != rest
    is_disputed = np.isin(kept_instead, kept_instead[y[kept_instead] != y[rest]])
    notes = [
        *note("These copies of other images were left out", pairs(rest[is_copy & ~is_disputed])),
        *note(
            "These images are in more than one class, so every copy was left out",
            pairs(rest[is_copy & is_disputed]),
        ),
        *note(
            "These test images are also training images, which will flatter a classifier",
            pairs(np.flatnonzero(is_test & (first[originals] >= 0))),
        ),
    ]
    return rest[~is_copy & ~is_disputed], notes
