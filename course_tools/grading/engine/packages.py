"""The packages that an assignment allows, and whether this machine has them."""

import ast
from collections.abc import Iterable, Sequence
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import PurePosixPath

from course_lib.checks.package_use import PackageUse, imported_packages
from course_tools.assignments.model import Assignment, Role
from course_tools.errors import CourseError
from course_tools.grading.engine.bubblewrap import package_folders
from course_tools.grading.engine.guest.cells import parse


def allowed_packages(assignment: Assignment) -> tuple[str, ...]:
    """What answers may use besides the usual. Raises CourseError if one is not installed.

    These are the names given to `allow_packages` or, without that call, whatever the instructor's
    own code imports.
    """
    inside = _parsed(assignment, Role.SHARED, Role.ANSWER)
    tests = _parsed(assignment, Role.TEST)
    allowed = for_answers = _declared(inside)
    if allowed is None or for_answers is None:
        allowed = {package for cell in inside + tests for package in imported_packages(cell)}
        for_answers = {package for cell in inside for package in _always_imported(cell)}
    for_tests = {package for cell in tests for package in _always_imported(cell)}

    usual = PackageUse().allowed
    paths = (PurePosixPath(name).with_suffix("") for name, _ in assignment.released_files)
    at_hand = usual | {part for path in paths for part in path.parts}
    in_sandbox = list(map(str, package_folders()))
    missing = [name for name in for_answers - at_hand if not PathFinder.find_spec(name, in_sandbox)]
    missing += [name for name in for_tests - at_hand if not find_spec(name)]
    if missing:
        raise CourseError(
            f"{assignment.name} needs the package `{min(missing)}`, which is not installed here, "
            "so right answers would fail. Nothing was graded. Install it beside the grader, "
            "and run the command again."
        )
    return tuple(sorted(allowed - usual))


def installed_versions(packages: Sequence[str]) -> list[tuple[str, str]]:
    """Each distribution that can bear on a grade, with its version."""
    names = {"numpy", "matplotlib", "ipython"}
    if packages:  # the look-up reads the file list of everything installed
        providers = packages_distributions()
        names.update(name for package in packages for name in providers.get(package, ()))
    return [(name, version(name)) for name in sorted(names)]


def _parsed(assignment: Assignment, *roles: Role) -> list[ast.Module]:
    return [parse(cell.source) for cell in assignment.cells if cell.role in roles]


def _declared(cells: list[ast.Module]) -> set[str] | None:
    calls = [
        node
        for cell in cells
        for node in ast.walk(cell)
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("allow_packages")
    ]
    if not calls:
        return None
    names = {getattr(argument, "value", None) for argument in calls[0].args}
    if len(calls) > 1 or not all(isinstance(name, str) and name.isidentifier() for name in names):
        raise ValueError(
            "call allow_packages once, and write out each name as `import` takes it, as in "
            'allow_packages("numpy", "sklearn").'
        )
    return set(map(str, names))


def _always_imported(node: ast.AST) -> Iterable[str]:
    """Code that imports under `try` or `if`, as for Colab, is ready to do without."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield from imported_packages(node)
    elif not isinstance(node, ast.Try | ast.If):
        for child in ast.iter_child_nodes(node):
            yield from _always_imported(child)
