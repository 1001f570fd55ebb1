"""Decides whether the files in a download take the place of those that a student has."""

from dataclasses import replace
from enum import Enum, auto

from course_tools.grading.lms import SYSTEMS
from course_tools.grading.record.student import Delivery, Student

_SYSTEMS = {lms.name: lms for lms in SYSTEMS}


class Outcome(Enum):
    NEW = auto()
    UNCHANGED = auto()
    SUPERSEDED = auto()  # there is later work, which stays
    RESTORED = auto()  # these files came before, and now count again


def add_delivery(student: Student, new: Delivery, old_worksheet: bool) -> tuple[Outcome, Student]:
    """The latest work wins. Where nothing tells which that is, the one given last does.

    `old_worksheet` says that it came with a worksheet which knows only of earlier work.
    """
    if not student.deliveries:
        return Outcome.NEW, replace(student, deliveries=(new,))
    *_, current = history = student.deliveries
    seen = next((old for old in reversed(history) if _is_same(old, new)), None)
    rest = [old for old in history if old is not seen]
    new = _merged(seen, new, seen is current) if seen else new
    if seen is current:
        return Outcome.UNCHANGED, replace(student, deliveries=(*rest, new))

    is_older = any(_lead(new, old) < 0 for old in rest)
    is_older |= old_worksheet and _lead(new, current) <= 0
    is_mended = current.chosen or current.may_be_mended or current.source != new.source
    if new.chosen or not (is_older or (seen and is_mended)):
        return Outcome.RESTORED if seen else Outcome.NEW, replace(student, deliveries=(*rest, new))
    # Its late mark may have changed since, as it does when an extension is granted.
    kept = tuple(new if old is seen else old for old in history) if seen else (new, *history)
    return Outcome.SUPERSEDED, replace(student, deliveries=kept)


def _is_same(old: Delivery, new: Delivery) -> bool:
    lms = _SYSTEMS.get(new.source)
    sent_again = lms and lms.numbers_uploads and old.source == new.source and old.order != new.order
    return old.files == new.files and not sent_again


def _merged(seen: Delivery, new: Delivery, is_current: bool) -> Delivery:
    """What is known of files that have come twice."""
    if not new.source:
        return replace(seen, chosen=new.chosen or (is_current and seen.chosen))
    # A later download with the same files shows that a later worksheet is about them too.
    is_later = new.order is None or seen.order is None or _lead(new, seen) > 0
    return replace(
        new,
        order=max(filter(None, (seen.order, new.order)), default=None),
        chosen=new.chosen or (is_current and seen.chosen),
        time=seen.time,
        revised=None if is_later else seen.revised,
        taken_in=seen.taken_in,
        left_out=seen.left_out,
    )


def _lead(new: Delivery, old: Delivery) -> int:
    """Positive if `new` is known to be the later, negative if `old` is, and otherwise 0."""
    if new.source != old.source or new.order is None or old.order is None:
        return 0
    blur = lms.same_order_within if (lms := _SYSTEMS.get(new.source)) else 0
    return new.order - old.order if abs(new.order - old.order) > blur else 0
