"""The packages that an assignment allows, and whether this machine has them."""

import ast
from collections.abc import Iterable, Sequence
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions, version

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
    roles = (Role.SHARED, Role.ANSWER, Role.TEST)
    cells = [parse(cell.source) for cell in assignment.cells if cell.role in roles]
    allowed = needed = _declared(cells)
    if allowed is None or needed is None:
        allowed = {package for cell in cells for package in imported_packages(cell)}
        needed = {package for cell in cells for package in _always_imported(cell)}

    usual = PackageUse().allowed
    own = {name.partition("/")[0].removesuffix(".py") for name, _ in assignment.released_files}
    folders = list(map(str, package_folders()))
    for package in sorted(needed - usual - own):
        if PathFinder.find_spec(package, folders) is None:
            raise CourseError(
                f"{assignment.name} allows the package `{package}`, which is not installed here, "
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
