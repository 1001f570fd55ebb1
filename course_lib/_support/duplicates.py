"""Finding identical images, which must not fall on both sides of a split."""

from collections import Counter
from hashlib import sha256

import numpy as np

from course_lib._support.validation import Array


def first_copies(images: Array) -> Array:
    """For each image, the index of the first one that is identical to it: usually its own."""
    originals = np.arange(len(images))
    if images.size == 0 or images.dtype == object:
        return originals
    # The middle rows tell most images apart, so few need comparing in full.
    rows = np.ascontiguousarray(images[:, images.shape[1] // 2]).reshape(len(images), -1)
    middles = rows.view(f"V{rows[0].nbytes}").ravel().tolist()  # one bytes object for each image
    counts = Counter(middles)
    if len(counts) < len(images):
        seen: dict[bytes, int] = {}
        for index, middle in enumerate(middles):
            if counts[middle] > 1:
                originals[index] = seen.setdefault(sha256(images[index].tobytes()).digest(), index)
    return originals
