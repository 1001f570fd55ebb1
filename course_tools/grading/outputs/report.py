"""The class report: how the class did, what it found hard, and who needs attention."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from course_tools.grading.engine import Assignment, Verdict
from course_tools.grading.outputs.pages import render
from course_tools.grading.record.standing import Standing, needing_a_look

MAX_BARS = 20
MISTAKES_SHOWN = 10
NO_DIAGNOSIS = ("other", "not-answered")


@dataclass(frozen=True)
class Bar:
    low: int
    high: int  # the last whole score in the bar
    count: int


@dataclass(frozen=True)
class CommonMistake:
    students: int
    example: Verdict


def report_page(
    assignment: Assignment,
    standings: Sequence[Standing],
    unmatched: dict[str, str],
    has_roster: bool,
) -> str:
    scored = [standing for standing in standings if standing.auto_score is not None]
    final = all(standing.score is not None for standing in scored)
    scores = [(standing.score if final else standing.auto_score) or 0 for standing in scored]
    maximum = assignment.max_score if final else assignment.auto_max
    return render(
        "report.html",
        name=assignment.name,
        standings=standings,
        statuses=Counter(standing.status for standing in standings),
        flagged=needing_a_look(standings),
        has_roster=has_roster,
        unmatched=unmatched,
        scale=assignment,
        scored=len(scored),
        final=final,
        maximum=maximum,
        mean=round(statistics.fmean(scores), 1) if scores else None,
        median=statistics.median(scores) if scores else None,
        bars=histogram(scores, maximum),
        passes=passes(scored),
        mistakes=common_mistakes(scored),
    )


def histogram(scores: Sequence[float], maximum: float) -> list[Bar]:
    top = math.floor(max([maximum, *scores]))
    width = math.ceil((top + 1) / (MAX_BARS + 1))
    counts = Counter(int(max(score, 0) // width) for score in scores)
    return [
        Bar(i * width, min((i + 1) * width - 1, top), counts[i]) for i in range(top // width + 1)
    ]


def passes(standings: Sequence[Standing]) -> dict[str, int]:
    """How many students passed every test of each task."""
    totals: dict[str, int] = defaultdict(int)
    for standing in standings:
        failed = {test.verdict.task for test in standing.tests if not test.passed}
        for task in dict.fromkeys(test.verdict.task for test in standing.tests):
            totals[task] += task not in failed
    return totals


def common_mistakes(standings: Sequence[Standing]) -> list[CommonMistake]:
    """The diagnoses made most often, counting a student once for each task."""
    counts: Counter[tuple[str, str | None]] = Counter()
    examples = {}
    for standing in standings:
        diagnosed = {
            (verdict.task, verdict.code): verdict
            for verdict in (test.verdict for test in standing.tests if not test.passed)
            if not (verdict.passed or verdict.doubt) and verdict.code not in NO_DIAGNOSIS
        }
        counts.update(diagnosed.keys())
        examples.update(diagnosed)
    return [CommonMistake(n, examples[key]) for key, n in counts.most_common(MISTAKES_SHOWN)]
