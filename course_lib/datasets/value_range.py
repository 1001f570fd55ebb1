"""Find one scale for pictures that are not 8-bit, such as 12-bit scans or maps of temperature."""

from dataclasses import dataclass, field, replace

import numpy as np

from course_lib._support.validation import Array
from course_lib.datasets.preparation import WHITE, Preparation, Scale

NO_DATA = (-999, -9999, -99999, -32767, -32768, -(2**31))  # customary marks for a missing value
HUGE = 1e19  # and so is anything beyond this, such as netCDF's 9.97e36
SPIKE_RARITY = 10_000  # one value in this many, and one in any picture, may be a faulty pixel
HEADROOM = 0.25  # of the range: keeps far-off values apart from the nearest ordinary ones
VALUES_KEPT = 16  # different ones, at each end of the range
MOST_MARKS = 4  # at each end
FAR_AMONG_FEW = 10  # times the range of the others; in a mask, a smaller gap is no sign of a mark
FEWEST_LEVELS = 101  # of grey, that a usual scale must leave for the ordinary values
USUAL_WHITES = (1, 255, 65535)
WHITES_BY_DEPTH = (1, 255, 1023, 4095, 16383, 65535)
LARGEST_FRACTION = 2  # a reflectance may be somewhat above 1


@dataclass
class End:
    """The low end of some values. The high end is the low end of their negatives."""

    extreme: float = np.inf
    least: Array = field(default_factory=lambda: np.empty(0))  # different ones, without spikes

    @property
    def bound(self) -> np.float64:
        """No value from here up can change this end."""
        return np.float64(self.least[-1] if len(self.least) == VALUES_KEPT else np.inf)

    def add(self, values: Array, spikes: int) -> None:
        values, counts = np.unique(values, return_counts=True)
        is_rare = counts <= spikes
        is_spike = is_rare & (np.cumsum(counts * is_rare) <= spikes)
        self.join(End(values.min(initial=np.inf), values[~is_spike][:VALUES_KEPT]))

    def join(self, other: "End") -> None:
        self.extreme = float(min(self.extreme, other.extreme))
        self.least = np.union1d(self.least, other.least)[:VALUES_KEPT]


@dataclass
class ValueRange:
    """The range of all the values seen, and their range without spikes and marks.

    A mark, for a missing or a saturated value, is known by standing alone far from the others,
    however many pixels have it.
    """

    bottom: End = field(default_factory=End)
    top: End = field(default_factory=End)

    def add(self, values: Array) -> None:
        spikes = 1 + values.size // SPIKE_RARITY
        self.bottom.add(_measured(values[values < self.bottom.bound]), spikes)
        self.top.add(-_measured(values[values > -self.top.bound]), spikes)

    def joined(self, other: "ValueRange") -> "ValueRange":
        both = ValueRange(replace(self.bottom), replace(self.top))
        both.bottom.join(other.bottom)
        both.top.join(other.top)
        return both

    def ordinary(self) -> Scale:
        """The least and greatest value that is neither a spike nor a mark."""
        values = np.union1d(self.bottom.least, -self.top.least)
        if len(values) < 2:
            return self.bottom.extreme, -self.top.extreme
        marks, far = (MOST_MARKS, HEADROOM) if len(values) > VALUES_KEPT else (1, FAR_AMONG_FEW)
        gaps = np.diff(values, prepend=-np.inf, append=np.inf)  # gaps[i] is below values[i]
        ranges = [
            (float(values[first]), float(values[last]))
            for first in range(marks + 1)
            for last in range(len(values) - 1 - marks, len(values))
            if first < last
            and min(gaps[first], gaps[last + 1]) > far * (values[last] - values[first])
        ]
        return min(ranges, key=lambda ends: ends[1] - ends[0])

    def ends(self) -> Scale:
        """The least and greatest value, unless far-off ones would flatten all the others."""
        low, high = self.bottom.extreme, -self.top.extreme
        if low > high:
            return 0.0, 1.0  # nothing but missing values
        least, greatest = self.ordinary()
        span = greatest - least
        if high - low <= 2 * span:
            return low, high
        return max(low, least - HEADROOM * span), min(high, greatest + HEADROOM * span)

    def scale(self, beside_8_bit: bool) -> Scale:
        low, high = self.ends()
        least, greatest = self.ordinary()
        # Beside 8-bit pictures, 0 must stay black. Otherwise a usual scale must be half filled.
        for white in WHITES_BY_DEPTH if beside_8_bit else USUAL_WHITES:
            levels = WHITE * (greatest - least) / white
            is_filled = high - low >= white / 2 and levels >= FEWEST_LEVELS
            if low >= 0 and high <= white and (beside_8_bit or is_filled):
                return 0.0, float(white)
        return (low, high) if low < high else (high - max(abs(high), 1), high)


def _measured(values: Array) -> Array:
    """`values` as floats, without NaN and the customary marks."""
    values = values.astype(np.float64)
    return values[(np.abs(values) < HUGE) & ~np.isin(values, NO_DATA)]


class Survey:
    """Watches a data set's values go by, and then gives the scale that suits them all."""

    def __init__(self, has_8_bit: bool = False) -> None:
        self.has_8_bit = has_8_bit
        self._ranges: dict[bool, ValueRange] = {}  # by whether the values are floats

    def add(self, values: Array) -> None:
        if values.dtype == np.uint8:
            self.has_8_bit = True
        else:
            self._ranges.setdefault(values.dtype.kind == "f", ValueRange()).add(values)

    def scaled(self, preparation: Preparation) -> Preparation:
        """`preparation` with a scale, if it has none and the values need one."""
        if preparation.scale or not self._ranges:
            return preparation
        floats, integers = (self._ranges.get(key, ValueRange()) for key in (True, False))
        if len(self._ranges) == 2 and floats.ends()[1] <= LARGEST_FRACTION < integers.ends()[1]:
            return replace(
                preparation,
                scale=integers.scale(self.has_8_bit),
                fraction_scale=floats.scale(self.has_8_bit),
            )
        return replace(preparation, scale=floats.joined(integers).scale(self.has_8_bit))
