"""How late a student's work is. Where its time is not known, the least and the most it can be."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from course_lib._support.encodings import encoding_of
from course_tools.grading.record.entries import TIMESTAMP
from course_tools.grading.record.student import Listing, Student
from course_tools.grading.times import read_time


@dataclass(frozen=True)
class Lateness:
    time: datetime | None = None  # when the work was handed in, if that is known
    least: float = 0  # seconds
    most: float = 0
    marked: bool = False  # the LMS calls it late, and no time says by how much

    def __str__(self) -> str:
        if not (self.time and self.least):
            return "late" if self.marked or self.least else ""
        hours, minutes = divmod(math.ceil(self.least / 60), 60)
        days, hours = divmod(hours, 24)
        parts = ((days, "d"), (hours, "h"), (minutes, "min"))
        return " ".join(f"{amount} {unit}" for amount, unit in parts if amount) + " late"


def read_timestamp(folder: Path) -> datetime | None:
    """The time in a student's `timestamp.txt`. Raises ValueError if it holds something else."""
    path = folder / TIMESTAMP
    return parse_timestamp(path.read_bytes()) if path.is_file() else None


def parse_timestamp(data: bytes) -> datetime | None:
    text = data.decode(encoding_of(data, ("utf-8-sig", "utf-16"))).strip()
    return read_time(text, UTC) if text else None


def lateness(
    student: Student,
    stamp: datetime | None = None,
    due: datetime | None = None,
    extension: timedelta | None = None,
    entered: datetime | None = None,
) -> Lateness:
    """`stamp` is from `timestamp.txt`. The arguments after it are from the gradebook."""
    delivery, listing = student.handed_in, student.listing or Listing()
    if student.has_handed_in_since:  # then the roster's time and status are not these files'
        listing = Listing(due=listing.due)
    marked = bool(delivery.late) or listing.late

    def fits(time: datetime | None) -> bool:
        """A roster's time may be that of an earlier attempt."""
        too_early = bool(delivery.late and due and time and time <= due)
        return time is not None and time not in student.earlier_times and not too_early

    offered = [listing.time, delivery.time, entered if len(student.deliveries) < 2 else None]
    time = listing.time if fits(listing.time) else stamp or next(filter(fits, offered), None)
    if due is None:
        return Lateness(time, marked=marked)
    deadline = max(due + (extension or timedelta()), listing.due or due)

    def seconds(moment: datetime | None) -> float:
        return max(0, (moment - deadline).total_seconds()) if moment else 0

    if time:
        return Lateness(time, seconds(time), seconds(time))
    least = seconds(max(student.earlier_times, default=None))
    may_be_later = marked or (student.earlier_times and delivery.late is None)
    most = seconds(delivery.taken_in or datetime.now(UTC)) if may_be_later else 0
    return Lateness(None, least, max(least, most), marked)
