"""Watch a function run: its Python steps, its use of `course_lib` and, if asked, its memory."""

import os
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any


@dataclass(frozen=True)
class Observation:
    """What a function returned, the Python steps it took and the library functions it called.

    `peak_bytes` is the most memory it held at once, or None if that was not measured.
    """

    result: Any
    steps: int
    library_calls: list[str]
    peak_bytes: int | None = None


def observe(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Observation:
    """Call `function(*args, **kwargs)` and report what it did.

    A step is a line of the function's module or a helper beside it, or a call made from one.
    Vectorized code takes the same number of steps on any amount of data, on any machine.
    Functions passed as arguments belong to the caller, so what they do is left out.

    The keyword `measure_memory=True` is for `observe` itself. It adds up the arrays and objects
    made during the call, the result included, so other work on the machine does not affect it.
    """
    if hasattr(function, "__observe__"):  # the function lives in the grader's sandbox
        return function.__observe__(*args, **kwargs)

    tracer = _Tracer(getattr(function, "__module__", None))
    measure_memory = kwargs.pop("measure_memory", False)
    args = tuple(map(_unobserved, args))
    kwargs = {name: _unobserved(value) for name, value in kwargs.items()}
    call = partial(_traced_by, tracer.on_call, function, args, kwargs)
    result, peak_bytes = _with_peak_bytes(call) if measure_memory else (call(), None)
    return Observation(result, tracer.steps, tracer.library_calls, peak_bytes)


def _with_peak_bytes(call: Callable[[], Any]) -> tuple[Any, int]:
    already_on = tracemalloc.is_tracing()
    tracemalloc.start()
    tracemalloc.reset_peak()
    before, _ = tracemalloc.get_traced_memory()
    try:
        return call(), tracemalloc.get_traced_memory()[1] - before
    finally:
        if not already_on:
            tracemalloc.stop()


class _Tracer:
    def __init__(self, module: str | None) -> None:
        self.own_modules = {module, "__main__", None}
        self.folder = f"{Path.cwd()}{os.sep}"
        self.steps = 0
        self.library_calls: list[str] = []

    def on_call(self, frame: FrameType, event: str, arg: object) -> Any:
        caller = frame.f_back
        if _in_library(frame) and not (caller and _in_library(caller)):
            name = frame.f_code.co_qualname
            if name != "<module>" and name not in self.library_calls:
                self.library_calls.append(name)
        if caller and self._is_own(caller):
            self.steps += 1
        return self.on_line if self._is_own(frame) else None

    def on_line(self, frame: FrameType, event: str, arg: object) -> Any:
        self.steps += event == "line"
        return self.on_line

    def _is_own(self, frame: FrameType) -> bool:
        # np.apply_along_axis is a Python loop in disguise.
        own = frame.f_globals.get("__name__") in self.own_modules or self._is_helper(frame)
        return own or frame.f_code.co_name == "apply_along_axis"

    def _is_helper(self, frame: FrameType) -> bool:
        """Whether the frame is in a module that was imported from the notebook's folder."""
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        return package != "course_lib" and frame.f_code.co_filename.startswith(
            self.folder + package
        )


def _in_library(frame: FrameType) -> bool:
    module = str(frame.f_globals.get("__name__"))
    return module.startswith("course_lib.") and not module.startswith("course_lib.checks")


def _traced_by(trace: Any, function: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        return function(*args, **kwargs)
    finally:
        sys.settrace(previous)


def _unobserved(argument: Any) -> Any:
    if isinstance(argument, list | tuple) and any(map(callable, argument)):
        return type(argument)(map(_unobserved, argument))
    if isinstance(argument, dict) and any(map(callable, argument.values())):
        return {key: _unobserved(value) for key, value in argument.items()}
    if not callable(argument):
        return argument
    return lambda *args, **kwargs: _traced_by(None, argument, args, kwargs)
