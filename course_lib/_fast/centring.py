"""`standardize`, with the division left until there are fewer numbers to divide."""

import numpy as np

from course_lib._support.validation import Array


class Centring:
    """`centre(rows, out) * factor` equals `standardize(rows, mean, std)`.

    Pixels share one `std`. Dividing by it commutes with a matrix product, so it is left to the
    caller, as the `factor` for that product's small result.
    """

    def __init__(self, mean: Array, std: Array) -> None:
        shared = std.min() == std.max()
        self.mean, self.std = mean, None if shared else std
        self.factor = 1 / float(std[0]) if shared else 1.0

    def centre(self, rows: Array, out: Array) -> Array:
        """Write the centred `rows` into the float array `out`, and return it."""
        if rows.dtype != out.dtype:
            np.copyto(out, rows)  # quicker than converting while subtracting
            rows = out
        np.subtract(rows, self.mean, out=out)
        if self.std is not None:
            out /= self.std
        return out
