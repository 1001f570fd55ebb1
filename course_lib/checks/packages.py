"""An assignment names the packages that its answers may use, and its checks hold them to that."""

import ast
import sys
from contextlib import suppress
from typing import Any

from course_lib.checks.mistake import Mistake
from course_lib.checks.package_use import PackageUse, one_import_each

_OPTIONAL_IMPORT = """
try:
    pass
except ImportError:
    print("{package} could not be imported. Your answers may not use it, so the cell goes on.")
"""


def allow_packages(*packages: str) -> None:
    """Name, in an assignment's first code cell, the packages that answers may use.

    Give the names that `import` takes, written out: `allow_packages("numpy", "scipy")`. Python's
    standard library, NumPy and matplotlib are always allowed. From here on, a check fails an
    answer that uses any other package, installed or not. Merely importing one costs nothing.
    """
    shell = running_shell()
    if shell is None:  # the grader reads this call from the instructor's notebook instead
        return
    watcher = _Watcher(PackageUse(packages))
    for source in shell.history_manager.input_hist_parsed:
        with suppress(SyntaxError, ValueError):
            watcher.visit(ast.parse(source))
    others = [each for each in shell.ast_transformers if not isinstance(each, _Watcher)]
    shell.ast_transformers = [*others, watcher]


def require_allowed_packages(function: object) -> None:
    """Raise a `Mistake` if this function of the running notebook uses a forbidden package."""
    shell = running_shell()
    for watcher in shell.ast_transformers if shell else ():
        if isinstance(watcher, _Watcher):
            names = [name for name, value in shell.user_ns.items() if value is function]
            own_name = getattr(function, "__name__", "")
            for name in [own_name] if own_name in names else names:
                if forbidden := watcher.use.forbidden_for(name):
                    raise forbidden_package(forbidden[0])


def forbidden_package(package: str | None) -> Mistake:
    named = f"the package `{package}`" if package else "a package"
    return Mistake(
        f"Your answer uses {named}, which this assignment does not allow, so it earns no points. "
        "Write it without that package, and leave no `try` that prefers it. Comparing with it "
        "in another cell is fine.",
        "package",
    )


def running_shell() -> Any:
    """The IPython shell that runs this notebook, or None."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


class _Watcher(ast.NodeTransformer):
    """IPython shows it each cell before running it.

    A cell must not stop at the import of a forbidden package that happens to be missing: the
    answer below that line would be lost on one computer and not on another.
    """

    def __init__(self, use: PackageUse) -> None:
        self.use = use

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        cell.body = one_import_each(cell.body)
        for position, statement in enumerate(cell.body):
            self.use.record(statement)
            if package := self.use.forbidden_import(statement):
                (guard,) = ast.parse(_OPTIONAL_IMPORT.format(package=package)).body
                assert isinstance(guard, ast.Try)
                for node in ast.walk(guard):
                    ast.copy_location(node, statement)
                guard.body = [statement]
                cell.body[position] = guard
        return cell
