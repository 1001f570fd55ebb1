"""Reads the receipts of release 0.1. Work that only nbgrader has seen has an empty one."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from course_tools.grading.engine import Graded
from course_tools.grading.record.answer_digests import answer_digests
from course_tools.grading.record.identity import CANVAS, EMAIL, Directory, Identity, safe_name
from course_tools.grading.record.student import (
    Delivery,
    Grading,
    Listing,
    Reported,
    Scored,
    Student,
)
from course_tools.grading.record.workspace import Workspace


@dataclass(frozen=True)
class _Receipt:
    student_id: str
    name: str = ""
    email: str = ""
    aliases: list[str] = field(default_factory=list)
    on_roster: bool = False
    lms: str = ""
    lms_id: str = ""
    lms_file: str = ""
    marked_late: bool = False
    roster_time: str = ""
    deliveries: list[str] = field(default_factory=list)  # a digest, then Canvas's file numbers
    left_out: list[str] = field(default_factory=list)  # "file: reason"
    graded_files: str = ""
    graded_with: str = ""
    problem: str = ""
    untouched: bool = False
    final_scores: list[float] = field(default_factory=list)


def shared(receipts: Iterable[Path], fields: dict[str, Any]) -> dict[str, Any]:
    roster = set()
    for path in receipts:
        with suppress(TypeError, ValueError):  # it is named when the student is read
            old = _Receipt(**json.loads(path.read_bytes()))
            if old.on_roster:
                roster.add(safe_name(old.aliases[0]) if _taken_by_name(old) else path.stem)
    maximum = fields.get("moodle_maximum")
    maximums = {"Moodle": {"": maximum}} if maximum else {}
    return {"roster": roster, "unmatched": fields.get("unmatched", {}), "maximums": maximums}


def student(workspace: Workspace, student_id: str, fields: dict[str, Any]) -> Student:
    old = _Receipt(**fields or {"student_id": student_id})
    time = datetime.fromisoformat(old.roster_time) if old.roster_time else None
    listing = Listing(
        time, from_lms=old.lms == "Moodle", late=old.marked_late and old.lms != CANVAS
    )
    grading = Grading(old.graded_files, old.graded_with, "", old.problem, old.untouched)
    scored = None
    with suppress(FileNotFoundError, ValueError):
        graded = Graded.from_notebook(workspace.autograded(student_id).read_text(encoding="utf-8"))
        scored = Scored("" if old.problem else old.graded_files, answer_digests(graded))
    return Student(
        student_id,
        _identity(old),
        listing if old.aliases or old.on_roster else None,
        _deliveries(old, time),
        grading if old.graded_files or (scored and not old.deliveries) else None,
        scored,
        Reported(tuple(old.final_scores)),
    )


def _taken_by_name(old: _Receipt) -> bool:
    """Release 0.1 gave a student's receipt to a namesake on the next roster, whatever the ids."""
    ids = {EMAIL: old.email} | {str(number): alias for number, alias in enumerate(old.aliases)}
    known_as = Directory({"": Identity(old.name, ids)}).by_id_or_name(old.student_id)
    return bool(old.aliases) and not old.lms and not known_as


def _identity(old: _Receipt) -> Identity:
    """The headings of the ids were not kept, and an LMS's number was among them."""
    if _taken_by_name(old):
        return Identity(old.name, {"column1": old.student_id})
    account = old.lms_id if old.lms == CANVAS else f"moodle-{old.lms_id}"
    ids = {
        EMAIL if alias == old.email else f"column{number}": alias.strip('="')
        for number, alias in enumerate(filter(None, [*old.aliases, old.email]), 1)
        if alias != account
    }
    return Identity(old.name, ids, {old.lms: old.lms_id} if old.lms else {})


def _deliveries(old: _Receipt, time: datetime | None) -> tuple[Delivery, ...]:
    """Only Canvas's were told from mended files. The receipt's other facts are about the last."""
    digests_and_uploads = [(files, uploads) for files, *uploads in map(str.split, old.deliveries)]
    from_canvas = [i for i, (_, uploads) in enumerate(digests_and_uploads) if uploads]
    last = len(old.deliveries) - 1
    handed_in = from_canvas[-1] if from_canvas else last
    deliveries = []
    for index, (files, uploads) in enumerate(digests_and_uploads):
        facts: dict[str, Any] = {}
        if uploads or not from_canvas:
            source = old.lms if uploads or (old.lms_file and old.lms != CANVAS) else "folders"
            facts |= {"source": source, "order": max(map(int, uploads), default=None)}
        if index == handed_in:
            late = old.marked_late if uploads else None
            facts |= {"late": late, "time": time, "lms_file": old.lms_file}
        if index == last:
            facts["left_out"] = dict(line.partition(": ")[::2] for line in old.left_out)
        # Release 0.1 never went back to files it had seen, so a later set may be a mended one.
        deliveries.append(Delivery(files, may_be_mended=index > 0 and not uploads, **facts))
    return tuple(deliveries)
