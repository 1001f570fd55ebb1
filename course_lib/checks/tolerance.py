"""How far a right answer may lie from the expected one, whatever the size of the numbers."""

from dataclasses import dataclass

import numpy as np

_SHARE = 1e-4  # of an entry's own size
# Terms that cancel leave an error behind. These are its shares of the terms' size:
_FLOAT32_ERROR = 2e-6
_FLOAT64_ERROR = 1e-14
_ROOT_ERROR = 1e-7  # the root of the last, as in a distance from a multiplied-out square
_LEAST_ERROR = 1e-21  # a value below this share is no remnant: it is truly tiny
_MOST_ERROR = 1e-4  # so that one huge entry cannot excuse mistakes in ordinary ones


@dataclass(frozen=True)
class Tolerance:
    """Decides whether two arrays are equal but for rounding."""

    chosen: float | None = None  # a test's own `tolerance=`
    input_size: float = 0.0  # the largest number in the function's arguments
    uncertainty: float = 0.0  # of expected values that were measured

    def accepts(self, actual: np.ndarray, expected: np.ndarray) -> bool:
        return actual.shape == expected.shape and not self.errors(actual, expected).any()

    def explains(self, actual: np.ndarray, slip: np.ndarray, expected: np.ndarray) -> bool:
        """Whether `actual` is what a slip gives. Among tiny values, tiny is not yet zero."""
        could_fit = slip.any() or largest_number(actual) <= _SHARE * largest_number(expected)
        return bool(could_fit) and self.accepts(actual, slip)

    def errors(self, actual: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """How far off each entry is, or 0 where it is close enough."""
        with np.errstate(all="ignore"):
            gaps = np.abs(actual.astype(float) - expected.astype(float))
        same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
        if self.chosen is None and actual.dtype.kind == expected.dtype.kind == "i":
            return np.where(same, 0.0, np.maximum(gaps, 1))  # as floats, huge ones may look equal
        right = same | (gaps <= self._allowance(expected, actual.dtype) + self.uncertainty)
        return np.where(right, 0.0, np.where(np.isnan(gaps), np.inf, gaps))

    def _allowance(self, expected: np.ndarray, dtype: np.dtype) -> np.ndarray | float:
        sizes = np.where(np.isfinite(expected), np.abs(expected.astype(float)), 0.0)
        largest = float(sizes.max(initial=0))
        is_zero = largest == 0 or self._is_noise(largest)
        is_whole = expected.dtype.kind != "f"  # these get no share: index 20,001 is not 20,000

        if self.chosen is not None:
            # As an amount, it would let anything pass for values smaller than itself.
            amount = self.chosen * (1 if is_zero or largest > self.chosen else largest)
            return amount if is_whole else amount + self.chosen * sizes
        if is_zero:  # only the arguments tell how large the terms were that cancelled
            amount = _FLOAT32_ERROR * (self.input_size or 1)
            return min(max(amount, _FLOAT64_ERROR), _MOST_ERROR)

        cancelled = max(min(_FLOAT32_ERROR * largest, _MOST_ERROR), _FLOAT64_ERROR * largest)
        at_zero = max(cancelled, _ROOT_ERROR * largest)
        if is_whole:
            return np.where(sizes == 0, min(at_zero, _MOST_ERROR), _MOST_ERROR)
        typed = _last_decimal(sizes) / 2
        allowance = np.where(sizes == 0, max(at_zero, typed), _SHARE * sizes + (typed or cancelled))
        if dtype == np.float32:  # its error grows with the terms, but must not swallow an entry
            return np.maximum(allowance, np.minimum(_FLOAT32_ERROR * largest, sizes / 2))
        return allowance

    def _is_noise(self, size: float) -> bool:
        """Is this all that rounding left of a zero? Such remains are never round numbers."""
        is_round = float(f"{size:.6g}") == size
        most = _FLOAT64_ERROR * self.input_size
        return _LEAST_ERROR * self.input_size < size <= min(most, _MOST_ERROR) and not is_round


def largest_number(value: object) -> float:
    """The size of the largest finite entry in any array within `value`, or 0."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return max(map(largest_number, value), default=0.0)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return float(np.abs(value.astype(float)).max(initial=0, where=np.isfinite(value)))
    return 0.0


def _last_decimal(sizes: np.ndarray) -> float:
    """0.0001 for numbers that look rounded to four decimals, as typed ones are, and so on.

    It is 0 for computed numbers. Whole numbers, and those of only a digit or two, count as exact.
    """
    fractions = sizes[sizes % 1 != 0]
    if fractions.size and np.array_equal(fractions.round(12), fractions):
        for decimals in range(4, 13):
            if np.array_equal(fractions.round(decimals), fractions):
                unit = 10.0**-decimals
                return unit if sizes.max() > 100 * unit else 0.0
    return 0.0
