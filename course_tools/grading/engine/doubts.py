"""Gives a failed test its true cause, and says when that may be the grader and not the student."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from course_tools.grading.engine.assignment import Role
from course_tools.grading.engine.beside import scripts
from course_tools.grading.engine.graded import Verdict
from course_tools.grading.engine.guest.protocol import Cause
from course_tools.grading.engine.inspection import DEFINES_ANYTHING, Work
from course_tools.grading.engine.problems import CONFINED, SOFTWARE, Problem
from course_tools.grading.engine.prose import defines, names_set_by, words
from course_tools.grading.engine.session import CellRun
from course_tools.grading.engine.submission import SubmittedCell

_UNANSWERED = ("not-answered", "undefined")
_UNREADABLE = (Cause.SYNTAX, Cause.NEWER_SYNTAX)
_LEFT_OUT = (Cause.SLOW, Cause.NOT_RUN, Cause.IGNORED)  # what these would have done is unknown
# For an error raised during a test, of which nothing but the cause may be told.
_REASONS = {
    Cause.VERSION: f"It uses something that is not in the grader's {SOFTWARE}.",
    Cause.UNAVAILABLE: CONFINED,
    Cause.IGNORED: "It uses a magic or a shell command that the grader does not run.",
    Cause.NO_MODULE: "It imports a module that the grader could not find.",
}


def explained(
    verdict: Verdict, position: int, error: Problem | None, work: Work, runs: Mapping[int, CellRun]
) -> Verdict:
    """`error` is what the answer raised during the test at `position` among the work's steps."""
    tested = set(work.assignment.cells[work.steps[position].index or 0].uses)
    own = {at: run for at, run in runs.items() if run.number}

    doubts = list(_doubts_from_cells(verdict, position, tested, work, own))
    if error and error.cause in _REASONS and _may_be_ours(error, work):
        reason = _REASONS[error.cause]
        # The name is told only if it is the student's own word, and not made from a hidden input.
        name = f" The name is `{error.name}`." if error.name in words(work.submission.code) else ""
        doubts.insert(0, f"The answer failed here. {reason}{name}")
        if verdict.code == "package":  # it was taken for one because it was not found
            verdict = replace(verdict, hint=f"Your answer could not be run. {reason}{name}")
        elif error.words:
            verdict = replace(verdict, hint=f"Your code raised {error.words}. {reason}")
    if verdict.code == "not-plain-data":
        doubts.append("The answer gave a kind of value that cannot leave the sandbox.")
    if verdict.code in _UNANSWERED:
        for name, code in scripts(work.files).items():
            if SubmittedCell(True, code).functions & tested:
                doubts.append(f"The answer may be in {name}, which the notebook does not use.")
    handed_out = dict(work.assignment.released_files)
    for name, _ in work.files:
        if name in handed_out and name.endswith(".py") and verdict.code != "not-answered":
            doubts.append(f"The student changed {name}, but was graded with your copy of it.")

    missing = {error.name} if error and error.cause is Cause.NO_NAME else set()
    for name in [*missing, *sorted(tested)]:
        is_lacking = name in missing or verdict.code in _UNANSWERED
        if blamed := _blamed(name, is_lacking, position, work, own):
            verdict = replace(verdict, hint=blamed, section=None)
            break
    return replace(verdict, doubt=next(iter(doubts), ""))


def _blamed(
    name: str, is_lacking: bool, position: int, work: Work, runs: Mapping[int, CellRun]
) -> str:
    """What the student is told of the cell that should have defined a name, if it could not."""

    def is_its_cell(at: int) -> bool:
        index = work.steps[at].index
        return index is not None and name in work.assignment.cells[index].functions

    definers = [at for at, run in runs.items() if defines(run.source, name) or is_its_cell(at)]
    in_force = [at for at in definers if at < position][-1:]
    for at in reversed(definers) if is_lacking else in_force:
        run = runs[at]
        for problem in run.problems:
            line = "".join(run.source.split("\n")[(problem.line or 1) - 1 : problem.line])
            if problem.cause in _UNREADABLE or (is_lacking and defines(line, name)):
                told = problem.note(run.number).text
                return f"The cell that defines `{name}` did not run properly. {told}"
    return ""


def _doubts_from_cells(
    verdict: Verdict, position: int, tested: set[str], work: Work, runs: Mapping[int, CellRun]
) -> Iterator[str]:
    suspects = [(at, p) for at, run in runs.items() for p in run.problems if _may_be_ours(p, work)]
    needed = _needed(tested, work, runs) if suspects else set()
    for at, problem in suspects:
        run = runs[at]
        if problem.cause in _LEFT_OUT:
            could_matter = verdict.code != "not-answered" or DEFINES_ANYTHING.search(run.source)
        else:
            could_matter = DEFINES_ANYTHING.search(run.source)
        if at in needed or (at < position and could_matter):
            yield f"The test may have failed for this reason: {problem.note(run.number).text}"


def _needed(tested: set[str], work: Work, runs: Mapping[int, CellRun]) -> set[int]:
    """The cells that an answer may draw on, directly or through others."""
    provided = set()
    for cell in work.assignment.cells:
        if cell.role is Role.SHARED:
            provided |= names_set_by(cell.source)
    setters: dict[str, list[int]] = {}
    for at, run in runs.items():
        for name in names_set_by(run.source) - (provided - tested):
            setters.setdefault(name, []).append(at)
    needed, waiting = set(), list(tested)
    while waiting:
        for at in setters.pop(waiting.pop(), ()):
            if at not in needed:
                needed.add(at)
                waiting += words(runs[at].source)
    return needed


def _may_be_ours(problem: Problem, work: Work) -> bool:
    """Whether the same code may well have run in the student's own Jupyter."""
    if problem.cause is Cause.VERSION:
        cells = work.submission.cells
        return not (problem.name and any(f"'{problem.name}'" in c.saved_errors for c in cells))
    if problem.cause is Cause.NO_MODULE:  # a helper that was renamed on upload, or left zipped
        packed = (name.lower() for name, _ in work.files if name.endswith((".py", ".zip")))
        return any(problem.name.lower() in name or name.endswith(".zip") for name in packed)
    return problem.cause in (Cause.NEWER_SYNTAX, Cause.UNAVAILABLE, Cause.DIED, *_LEFT_OUT)
