"""Recognize a figure that an earlier build has drawn, so that its frames need not be drawn again.

A fingerprint covers the drawing function's code, every value and function that it can reach, and
the settings of NumPy, matplotlib and `course_lib`. A function that reaches anything else has none.
"""

import dis
import hashlib
import pickle
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import matplotlib
import numpy as np

NOTEBOOK = "__main__"  # the module of whatever a cell defines
# Packages that have no settings, or whose settings `_library_settings` lists.
KNOWN_PACKAGES = {
    *("builtins", "collections", "copy", "copyreg", "functools", "itertools", "math", "operator"),
    *("textwrap", "warnings", "course_lib", "matplotlib", "mpl_toolkits", "numpy"),
}
# These find values by names that the code does not show, or write to the cell's output.
UNTRACEABLE = {"eval", "exec", "globals", "__import__", "__builtins__", "display", "print"}
CODE_AND_FONTS = (".py", ".pyc", ".ttf", ".otf")


def fingerprint(*values: Any) -> str | None:
    """A digest of the values and all that they depend on, or None if that cannot be known."""
    digest = hashlib.sha256()
    try:
        _Describer(SimpleNamespace(write=digest.update), 5).dump((values, _library_settings()))
    except Exception:  # any object may refuse to be pickled, with an error of its own choice
        return None
    return digest.hexdigest()[:24]


@contextmanager
def other_inputs() -> Iterator[list[str]]:
    """A list of what is used meanwhile that no fingerprint covers, such as data files."""
    used: list[str] = []
    random_state = _global_random_state()
    _watchers().append(used)
    try:
        yield used
    finally:
        _watchers().pop()
    if _global_random_state() != random_state:
        used.append("numpy.random")


def _global_random_state() -> bytes:
    return pickle.dumps(np.random.get_state())  # noqa: NPY002


@cache
def _watchers() -> list[list[str]]:
    """The lists that are being filled. An audit hook cannot be removed, so one serves them all."""
    watchers: list[list[str]] = []

    def notice(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not str(arguments[0]).endswith(CODE_AND_FONTS):
            for used in watchers:
                used.append(str(arguments[0]))

    sys.addaudithook(notice)
    return watchers


class _Describer(pickle.Pickler):
    """Pickles a notebook's function by its contents, not its name. The result is never loaded."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            names = (value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars)
            arguments = (value.co_argcount, value.co_kwonlyargcount, value.co_flags)
            return tuple, (
                value.co_code,
                value.co_exceptiontable,
                value.co_consts,
                names,
                arguments,
            )
        if isinstance(value, ModuleType):
            _require_known(value.__name__)
            return str, (value.__name__,)
        if isinstance(value, FunctionType) and _has_no_lasting_name(value):
            # In the third place, as state, which may refer back to the function itself.
            return dict, (), _contents(value)
        _require_known(getattr(value, "__module__", None) or type(value).__module__)
        return NotImplemented


def _has_no_lasting_name(function: FunctionType) -> bool:
    """Whether it comes from a cell, or is a lambda or an inner function of a library."""
    return function.__globals__.get("__name__") == NOTEBOOK or "<" in function.__qualname__


def _contents(function: FunctionType) -> list[Any]:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    own = [function.__name__, function.__defaults__, function.__kwdefaults__, vars(function)]
    module = function.__globals__["__name__"]
    if module != NOTEBOOK:
        _require_known(module)
        return [function.__code__, closure, own, module]
    used = {}
    for step in _instructions(function.__code__):
        if step.opname == "IMPORT_NAME":
            _require_known(step.argval)
        elif step.opname.endswith(("_GLOBAL", "_NAME")):
            if step.argval in UNTRACEABLE:
                raise pickle.PicklingError(f"{function.__name__} uses {step.argval}")
            if step.argval in function.__globals__:
                used[step.argval] = function.__globals__[step.argval]
    return [function.__code__, closure, own, used]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Including those of its inner functions and comprehensions."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _require_known(module: str) -> None:
    if module.partition(".")[0].lstrip("_") not in KNOWN_PACKAGES:  # functools has _functools
        raise pickle.PicklingError(f"{module} may hold state that a fingerprint does not cover")


def _library_settings() -> list[Any]:
    """What a cell can change in the known packages, and so change a picture from afar."""
    replaceable = {
        (module, name): value if callable(value) else repr(value)
        for module in sorted(sys.modules)
        if module.partition(".")[0] == "course_lib"
        for name, value in vars(sys.modules[module]).items()
        if isinstance(value, int | float | str | tuple)
        or (callable(value) and getattr(value, "__module__", None) == NOTEBOOK)
    }
    return [
        replaceable,
        repr(matplotlib.rcParams),
        repr([np.get_printoptions(), np.geterr(), warnings.filters]),
    ]
