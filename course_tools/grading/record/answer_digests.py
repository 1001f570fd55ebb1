"""Digests of a student's answers, to tell whether a mark is about the work that is there now."""

import hashlib
import json

from course_tools.grading.engine import Graded


def answer_digests(graded: Graded) -> dict[str, str]:
    """For each grade id, what its mark or comment rests on. A test rests on all the code."""
    digests, code = {}, []
    for cell in json.loads(graded.notebook)["cells"]:
        role = cell["metadata"].get("nbgrader", {})
        if cell["cell_type"] == "code" and (role.get("solution") or not role):
            code.append("".join(cell["source"]))
            digests[role.get("grade_id")] = _digest(code[-1:])
    digests.pop(None, None)
    digests |= dict.fromkeys((verdict.grade_id for verdict in graded.verdicts), _digest(code))
    return digests | {answer.grade_id: answer.digest for answer in graded.written}


def _digest(texts: list[str]) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()
