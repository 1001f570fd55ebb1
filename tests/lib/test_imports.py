"""Imports run one way: course_tools to course_lib, and figures to mathematics."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOR_MATHEMATICS = {"chardet", "numpy", "PIL", "pooch", "threadpoolctl", "tqdm"}
PRIVATE = ("course_lib._support.", "course_lib._fast.")  # each module in these is a part
FOR_FIGURES = {"IPython", "ipywidgets", "matplotlib"}


def imports_in(path):
    """Every name that a file imports, inside functions too."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def part_of(name):
    """`course_lib.features` for anything in that folder or module, and `numpy` for all of NumPy."""
    depth = 3 if name.startswith(PRIVATE) else 2 if name.startswith("course_lib.") else 1
    return ".".join(name.split(".")[:depth])


@pytest.fixture(scope="module")
def uses():
    """For each part of the library, the other parts and third-party packages that it imports."""
    uses = {}
    for path in (ROOT / "course_lib").rglob("*.py"):
        part = part_of(".".join(path.relative_to(ROOT).with_suffix("").parts))
        names = set(map(part_of, imports_in(path))) - sys.stdlib_module_names - {part}
        uses.setdefault(part, set()).update(names)
    assert "course_lib._support.validation" in uses["course_lib.losses"]
    return uses


def users_of(uses, *names):
    return {part for part, used in uses.items() if used.intersection(names)}


def test_the_library_needs_only_what_the_student_kit_installs_and_never_the_tools(uses):
    outside = {name for used in uses.values() for name in used if "course_lib" not in name}
    assert outside <= FOR_MATHEMATICS | FOR_FIGURES | {"sklearn"}
    assert users_of(uses, "sklearn") == {"course_lib._support.estimator"}  # when it calls us
    assert users_of(uses, "threadpoolctl") == {"course_lib._support.threads"}


def test_the_mathematics_imports_no_figures_and_no_checks(uses):
    # `course_lib.explore` is fetched on first use, and a failed check links to the book.
    assert users_of(uses, "course_lib.figures", "course_lib.explore") == {"course_lib.__init__"}
    assert users_of(uses, "matplotlib", "ipywidgets") == {"course_lib.figures"}
    assert users_of(uses, "IPython") <= {"course_lib.figures", "course_lib.checks"}
    assert users_of(uses, "course_lib.checks") == set()


def test_the_library_uses_none_of_numpys_private_names():
    private = re.compile(r"\b(np|numpy)(\.\w+)*\.(_[a-z]|core\b)")
    assert private.search("np.lib._arraysetops_impl")
    for path in (ROOT / "course_lib").rglob("*.py"):
        assert not private.search("\n".join([path.read_text("utf-8"), *imports_in(path)])), path


def test_no_parts_import_each_other_in_a_circle(uses):
    order = list(TopologicalSorter(uses).static_order())
    assert order.index("course_lib._support.validation") < order.index("course_lib.classifier")
