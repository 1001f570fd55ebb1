"""Works out which of the instructor's cells each submitted cell is a copy of."""

from course_tools.grading.engine.assignment import Assignment, Role
from course_tools.grading.engine.graded import OtherAssignment
from course_tools.grading.engine.submission import SubmittedCell

Matches = list[int | None]  # for each submitted cell; None for one that the student added


def match_cells(assignment: Assignment, cells: list[SubmittedCell]) -> Matches:
    """Match by grade id, then cell id, then unchanged text, then function name, then place."""
    _require_same_assignment(assignment, cells)
    sources = list(enumerate(assignment.cells))
    by_grade_id = {cell.grade_id: index for index, cell in sources if cell.grade_id}
    by_cell_id = {cell.released.get("id"): index for index, cell in sources}
    by_function = {name: index for index, cell in sources for name in cell.functions}
    by_text: dict[str, list[int]] = {}
    for index, source in sources:
        by_text.setdefault(source.trimmed, []).append(index)

    matches: Matches = []
    latest = -1
    for cell in cells:
        alike = by_text.get(cell.trimmed, [])
        defined = [by_function[name] for name in cell.functions & assignment.functions]
        match = by_grade_id.get(cell.grade_id)
        if match is None:
            match = by_cell_id.get(cell.cell_id)
            if alike and match not in alike:  # no id, or one that a tool has renumbered
                match = next((index for index in alike if index > latest), alike[-1])
                if assignment.cells[match].role is Role.WRITTEN:
                    match = None  # these are all alike: it is found by its place, below
            elif match is None and defined and cell.is_code:
                match = min(defined)
        matches.append(match)
        latest = latest if match is None else match
    _find_written_answers(assignment, cells, matches)
    return matches


def _find_written_answers(
    assignment: Assignment, cells: list[SubmittedCell], matches: Matches
) -> None:
    """Text added under a question, or under its answer cell, is part of that answer."""
    written = {index for index, cell in enumerate(assignment.cells) if cell.role is Role.WRITTEN}
    above = -1
    for position, match in enumerate(matches):
        if match is not None:
            above = match
        elif not cells[position].is_code:
            matches[position] = next((i for i in (above, above + 1) if i in written), None)


def _require_same_assignment(assignment: Assignment, cells: list[SubmittedCell]) -> None:
    # Two assignments may share a few ids and names, so ours must outweigh the others.
    own_ids = {cell.grade_id for cell in assignment.cells} - {""}
    ids = {cell.grade_id for cell in cells} - {""}
    functions = {name for cell in cells for name in cell.functions}
    for found, own in ((ids, own_ids), (functions, assignment.functions)):
        shared = len(found & own)
        if shared and (2 * shared > len(own) or shared > len(found - own)):
            return
    others = ", ".join(name[:40] for name in sorted(functions - assignment.functions)[:3])
    raise OtherAssignment(
        f"This notebook is not the assignment {assignment.name}: few or none of its tasks are in it"
        + (f", and it defines {others}" if others else "")
        + ". It may be another assignment. Ask the student for the right file."
    )
