"""The few lines printed after grading: what happened, and what to do next."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from course_tools.grading.outputs.results import Results
from course_tools.grading.record.standing import (
    GRADED,
    MISSING,
    NEEDS_ATTENTION,
    NEEDS_MANUAL,
    Standing,
    needing_a_look,
)
from course_tools.grading.record.workspace import Workspace
from course_tools.grading.tables import points

LISTED = 8


def summary(results: Results, workspace: Workspace, only: str = "") -> str:
    """`only` is the student's id, if just one was graded."""
    name, everyone = workspace.name, results.standings
    counts = Counter(standing.status for standing in everyone)
    statuses = (GRADED, NEEDS_MANUAL, NEEDS_ATTENTION, MISSING)
    lines = [f"{name}: " + ", ".join(f"{counts[s]} {s}" for s in statuses if counts[s])]
    lines += [_result(standing) for standing in everyone if standing.student.id == only]

    concerns = [f"{path} {reason}." for path, reason in results.unmatched.items()]
    concerns += [f"{_who(standing)}: {standing.notes}" for standing in needing_a_look(everyone)]
    lines += [f"  {concern}" for concern in concerns[:LISTED]]
    if len(concerns) > LISTED:
        lines.append(f"  and {len(concerns) - LISTED} more, in the report.")
    if outdated := sum(standing.outdated for standing in everyone):
        lines.append(f"{outdated} graded with older software or data: run `course grade {name}`.")
    lines += _changes(everyone, name)

    lines.append(f"Open {os.path.relpath(workspace.results / 'report.html')}")
    lines.append("Beside it: grades.csv, feedback/")
    if results.exported:
        files = ", ".join(results.uploads)
        lines.append(f"To upload, for {len(results.exported)} of {len(everyone)} students: {files}")
        if results.not_exported:
            lines.append(f"Enter the score yourself for {some_of(results.not_exported)}.")
        if results.by_hand:
            lines.append(f"Attach the page from feedback/ yourself for {some_of(results.by_hand)}.")
    lines += results.advice
    if counts[NEEDS_MANUAL]:
        lines.append(f"Next: give the remaining marks in formgrader, then `course export {name}`.")
    return "\n".join(map(_printable, lines))


def some_of(items: Sequence[str]) -> str:
    more = f" and {len(items) - LISTED} more" if len(items) > LISTED else ""
    return _printable(", ".join(items[:LISTED])) + more


def _changes(everyone: list[Standing], name: str) -> Iterator[str]:
    """Scores that may be in the LMS already, and are no longer right."""
    final = [(s, s.student.reported.final, s.score) for s in everyone]
    automatic = [(s, s.student.reported.automatic, s.auto_only_score) for s in everyone]
    again = f"Upload them again, as `course export {name} --auto-only` writes them."
    for scores, news in (
        (final, "Final scores changed since the last results: {}. Upload again."),
        (automatic, "Automatic points changed since they were exported: {}. " + again),
    ):
        changed = [
            f"{standing.student.id}: {points(given[-1])} -> {points(now) or 'not final'}"
            for standing, given, now in scores
            if given and given[-1] != now
        ]
        if changed:
            yield news.replace("{}", str(len(changed)), 1)
            yield f"  {some_of(changed)}"


def _who(standing: Standing) -> str:
    return standing.student.id + (f" ({standing.name})" if standing.name else "")


def _result(standing: Standing) -> str:
    earned = "no" if standing.auto_score is None else points(standing.auto_score)
    return f"{_who(standing)} has {earned} automatic points: {standing.status}."


def _printable(text: str) -> str:
    """File names come from students, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
