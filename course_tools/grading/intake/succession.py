"""Decides whether the files in a download take the place of those that a student has."""

from dataclasses import replace
from enum import Enum, auto

from course_tools.grading.lms import SYSTEMS
from course_tools.grading.record.student import Delivery, Student


class Outcome(Enum):
    NEW = auto()
    UNCHANGED = auto()
    SUPERSEDED = auto()  # there is later work, which stays
    RESTORED = auto()  # these files came before, and now count again


def succeed(student: Student, new: Delivery, behind: bool = False) -> tuple[Outcome, Student]:
    """The latest work wins. Where nothing tells which that is, the one given last does.

    `behind` says that the download came with a worksheet older than one given before.
    """
    if not student.deliveries:
        return Outcome.NEW, replace(student, deliveries=(new,))
    *_, current = history = student.deliveries
    seen = next((old for old in reversed(history) if _is_same(old, new)), None)
    rest = [old for old in history if old is not seen]
    if seen:
        order = max(filter(None, (seen.order, new.order)), default=None)
        new = replace(
            new,
            time=seen.time,
            revised=seen.revised,
            taken_in=seen.taken_in,
            left_out=seen.left_out,
        )
        new = replace(new, order=order, chosen=new.chosen or (seen is current and seen.chosen))
    if seen is current:
        return Outcome.UNCHANGED, replace(student, deliveries=(*rest, new))

    leads = [_lead(new, old) for old in rest]
    is_older = any(lead < 0 for lead in leads) or (behind and not _lead(new, current) > 0)
    has_nothing_new = seen and (current.chosen or current.source != new.source)
    if new.chosen or not (is_older or has_nothing_new):
        return Outcome.RESTORED if seen else Outcome.NEW, replace(student, deliveries=(*rest, new))
    # Its late mark may have changed since, as it does when an extension is granted.
    kept = tuple(new if old is seen else old for old in history) if seen else (new, *history)
    return Outcome.SUPERSEDED, replace(student, deliveries=kept)


def _is_same(old: Delivery, new: Delivery) -> bool:
    """Canvas numbers each upload, even of a file that was sent before."""
    renumbered = old.source == new.source and new.late is not None and old.order != new.order
    return old.files == new.files and not renumbered


def _lead(new: Delivery, old: Delivery) -> int:
    """Positive if `new` is known to be the later, negative if `old` is, and otherwise 0."""
    if new.source != old.source or new.order is None or old.order is None:
        return 0
    blur = max((lms.same_order_within for lms in SYSTEMS if lms.name == new.source), default=0)
    return new.order - old.order if abs(new.order - old.order) > blur else 0
