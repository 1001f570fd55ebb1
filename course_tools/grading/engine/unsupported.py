"""Refuses tests that give their verdict in a way of nbgrader's that this grader does not read.

Here a test passes if it runs to its end, so each of these would give a wrong answer full marks.
They are looked for in the source, and again in what each passing test did.
"""

import ast
import re
from collections.abc import Iterator
from numbers import Number
from pathlib import PurePosixPath

from course_tools.assignments.model import Assignment, Role, SourceCell
from course_tools.errors import CourseError
from course_tools.grading.engine.guest.cells import displayed, parse
from course_tools.grading.engine.guest.magics import Shell
from course_tools.grading.engine.trees import Functions, functions_in, reached

_PARTIAL_SCORE = (
    "ends in a value that nbgrader would take as a partial score. Split it into tests that each "
    "pass or raise; if the value is no score, end its line with a semicolon"
)
_STDERR = "reports on stderr. Make it raise an error instead, as `assert` does"
_MAGIC = "runs `{}`, which is not run in grading. Write the test in plain Python"
_AUTOTEST = re.compile(r"^[ \t]*#+[ \t]*(?:HASHED[ \t]+)?AUTOTEST\b", re.MULTILINE)
_VARIABLE = re.compile(r"NBGRADER_(?:EXECUTION|VALIDATING)")
_WRITES_TO_STDERR = re.compile(
    r"(.*\.)?(_*stderr_*\.write(lines)?|warn|print_exc(eption)?)|unittest\.main"
    r"|(.*\.)?\w*log\w*(\(.*\))?\.(warning|error|exception|critical)",
    re.IGNORECASE,
)


def refuse_unsupported(assignment: Assignment, answers: frozenset[str]) -> None:
    """`answers` are the names of the students' functions."""
    code = "\n".join(cell.source for cell in assignment.cells if cell.role is not Role.TEXT)
    for name, content in assignment.released_files + assignment.secret_files:
        is_used = name.endswith(".py") and PurePosixPath(name).stem in code
        if is_used and (found := _VARIABLE.search(content.decode(errors="replace"))):
            raise CourseError(f"{assignment.name} cannot be graded: {name} {_reads(found[0])}.")
    helpers: Functions = {}
    for index, cell in enumerate(assignment.cells):
        if cell.role in (Role.TEST, Role.SHARED):
            tree = parse(cell.source)
            helpers |= functions_in(tree)
            if feature := next(_features(cell, tree, helpers, answers), None):
                raise _refusal(assignment.name, index, cell, feature)


def refuse_other_verdicts(
    name: str, index: int, cell: SourceCell, value: object, used_stderr: bool, shell: Shell
) -> None:
    """For a test that has run to its end, where `value` is that of its last expression."""
    if isinstance(value, Number) and not isinstance(value, bool):
        raise _refusal(name, index, cell, _PARTIAL_SCORE)
    if used_stderr:
        raise _refusal(name, index, cell, _STDERR)
    if shell.ignored:
        raise _refusal(name, index, cell, _MAGIC.format(shell.ignored[0]))


def possible_score(source: str, tree: ast.Module, answers: frozenset[str]) -> ast.expr | None:
    """A test's last expression, unless it only tries whether a student's function runs."""
    match ending := displayed(source, tree.body):
        case ast.Call(func=ast.Name(id=name)) if name in answers:
            return None
    return ending


def _features(
    cell: SourceCell, tree: ast.Module, helpers: Functions, answers: frozenset[str]
) -> Iterator[str]:
    if _AUTOTEST.search(cell.source):
        yield "uses `### AUTOTEST`. Write out the assertions that it stands for"
    if found := _VARIABLE.search(ast.unparse(tree)):
        yield _reads(found[0])
    if cell.role is Role.TEST:
        if any(map(_writes_to_stderr, reached(tree, helpers))):
            yield _STDERR
        if _is_numeric(possible_score(cell.source, tree, answers), tree, helpers):
            yield _PARTIAL_SCORE


def _reads(variable: str) -> str:
    return (
        f"reads {variable}, which is not set in grading. Put what only grading should run "
        "between BEGIN HIDDEN TESTS and END HIDDEN TESTS"
    )


def _writes_to_stderr(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    streams = [ast.unparse(each.value) for each in node.keywords if each.arg in ("file", "stream")]
    called = ast.unparse(node.func)
    if called.endswith("TextTestRunner") and not streams and not node.args:
        return True
    return bool(_WRITES_TO_STDERR.fullmatch(called)) or any("stderr" in each for each in streams)


def _is_numeric(value: ast.expr | None, scope: ast.AST, helpers: Functions) -> bool:
    """Whether an expression gives a written-out number on some path, as a wrong answer's may."""
    match value:
        case ast.Constant(value=constant):
            return type(constant) in (int, float)
        case ast.IfExp(body=first, orelse=second) | ast.BoolOp(values=[*_, first, second]):
            return any(_is_numeric(each, scope, helpers) for each in (first, second))
        case ast.Name(id=name):
            assignments = (node for node in ast.walk(scope) if isinstance(node, ast.Assign))
            values = (node.value for node in assignments if ast.unparse(node.targets[0]) == name)
            return any(_is_numeric(each, ast.Pass(), helpers) for each in values)
        case ast.Call(func=ast.Name(id=name)) if name in helpers:
            others = {key: helper for key, helper in helpers.items() if key != name}
            returns = (node for node in ast.walk(helpers[name]) if isinstance(node, ast.Return))
            return any(_is_numeric(node.value, helpers[name], others) for node in returns)
    return False


def _refusal(name: str, index: int, cell: SourceCell, feature: str) -> CourseError:
    label = f" ({cell.grade_id})" if cell.grade_id else ""
    return CourseError(f"{name} cannot be graded: cell {index + 1}{label} {feature}.")
