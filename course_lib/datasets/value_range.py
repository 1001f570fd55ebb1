"""Find one scale for pictures that are not 8-bit, such as 12-bit scans or maps of temperature."""

from dataclasses import dataclass, field, replace

import numpy as np

from course_lib._support.validation import Array
from course_lib.datasets.preparation import Preparation, Scale

NO_DATA = (-999, -9999, -99999, -32767, -32768, -(2**31))  # customary marks for a missing value
HUGE = 1e19  # and so is anything beyond this, such as netCDF's 9.97e36
SATURATED = (2**15 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1)  # either white or missing
SPIKE_RARITY = 10_000  # one value in this many, and one in any picture, may be a faulty pixel
HEADROOM = 0.25  # of the range: keeps far-off values apart from the nearest ordinary ones
USUAL_WHITES = (1, 255, 65535)
WHITES_BY_DEPTH = (1, 255, 1023, 4095, 16383, 65535)
LARGEST_FRACTION = 2  # a reflectance may be somewhat above 1


@dataclass
class Interval:
    """From the least to the greatest of some values. It starts empty."""

    low: float = np.inf
    high: float = -np.inf

    def include(self, low: float, high: float) -> None:
        self.low, self.high = min(self.low, float(low)), max(self.high, float(high))

    def holds(self, low: float, high: float) -> bool:
        return self.low <= float(low) and float(high) <= self.high


@dataclass
class ValueRange:
    """The range of all the values seen, and their range without spikes and saturation."""

    whole: Interval = field(default_factory=Interval)
    ordinary: Interval = field(default_factory=Interval)

    def add(self, values: Array) -> None:
        if self.ordinary.holds(values.min(), values.max()):
            return
        values = values.astype(np.float64).ravel()
        values = values[(np.abs(values) < HUGE) & ~np.isin(values, NO_DATA)]  # NaN goes too
        if values.size:
            self.whole.include(values.min(), values.max())
        values = values[~np.isin(values, SATURATED)]
        spikes = 1 + values.size // SPIKE_RARITY
        if values.size > 2 * spikes:
            values.partition([spikes, -1 - spikes])
            self.ordinary.include(values[spikes], values[-1 - spikes])

    def joined(self, other: "ValueRange") -> "ValueRange":
        both = ValueRange(replace(self.whole), replace(self.ordinary))
        both.whole.include(other.whole.low, other.whole.high)
        both.ordinary.include(other.ordinary.low, other.ordinary.high)
        return both

    def ends(self) -> Scale:
        """The least and greatest value, unless a far-off one would flatten all the others."""
        low, high = self.whole.low, self.whole.high
        span = self.ordinary.high - self.ordinary.low
        if span > 0 and low < self.ordinary.low - span:
            low = self.ordinary.low - HEADROOM * span
        if span > 0 and high > self.ordinary.high + span:
            high = self.ordinary.high + HEADROOM * span
        return (low, high) if low <= high else (0.0, 1.0)  # nothing but missing values

    def scale(self, beside_8_bit: bool) -> Scale:
        low, high = self.ends()
        # Beside 8-bit pictures, 0 must stay black. Otherwise a usual scale must be half filled.
        for white in WHITES_BY_DEPTH if beside_8_bit else USUAL_WHITES:
            if low >= 0 and high <= white and (beside_8_bit or high - low >= white / 2):
                return 0.0, float(white)
        return (low, high) if low < high else (high - max(abs(high), 1), high)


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
