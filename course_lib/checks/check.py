"""One task's test: call the student's function, and stop at the first thing wrong with it."""

import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, NoReturn

import numpy as np

from course_lib.checks.advice import advice_on
from course_lib.checks.judge import Judge
from course_lib.checks.mistake import Mistake, StudentError
from course_lib.checks.observation import Observation, observe
from course_lib.checks.packages import require_allowed_packages, running_shell
from course_lib.checks.result import Result
from course_lib.checks.sections import Section
from course_lib.checks.tolerance import largest_number

_SPARE_STEPS = 30  # room for a branch that only the larger input takes


class Check(Judge):
    """Tests of `function`, whose hints send the student to `section`::

        with Check(double, Section("01-images", "Images are arrays")) as check:
            check(np.array([1, 2])).equals([2, 4])

    Every call also requires that the function returns something, leaves its arguments as they
    were, and uses neither `course_lib` nor a package that `allow_packages` leaves out.
    """

    def __init__(self, function: Callable[..., Any], section: Section) -> None:
        super().__init__(section)
        self.function = function

    def __enter__(self) -> "Check":
        return self

    def __exit__(self, error_type: type | None, error: BaseException | None, _: object) -> None:
        if isinstance(error, Mistake):
            error.section = error.section or self.section
            _show_link(error.section)
        elif error is None:
            print("Passed every check." if self.hidden else "Passed the visible checks. Well done!")

    def __call__(self, *args: Any, case: str = "", **kwargs: Any) -> Result:
        """Call the function. `case` describes the input in a hint: "a single example"."""
        value = self._observe(args, kwargs, case).result
        if value is None:
            self.fail("returns-none", "Your function returned None. Is `return` missing?")
        return Result(self, value, case, input_size=largest_number((args, kwargs)))

    def hide(self, seed: int = 0) -> np.random.Generator:
        """Start the hidden tests, and return a generator for their inputs.

        From here on, hints quote no values and whatever the function prints is dropped.
        """
        self.hidden = True
        return np.random.default_rng(seed)

    def vectorized(self, small: tuple, large: tuple, over: str = "the examples") -> None:
        """Require no more Python steps for the arguments `large` than for `small`.

        Make `large` longer by at least 50 along each axis that must not be looped over.
        """
        few, many = (self._observe(args, {}, "a larger input").steps for args in (small, large))
        self.require(
            many <= few + _SPARE_STEPS,
            "loop",
            f"Your function loops over {over} in Python (a comprehension, np.vectorize and "
            "np.apply_along_axis are loops too). Let NumPy work on the whole array at once.",
        )

    def memory_at_most(self, args: tuple, megabytes: float, advice: str) -> None:
        """Require that a call with `args` never holds more than `megabytes` of new arrays.

        `advice` names the array that is probably too large. Leave right answers a wide margin.
        """
        peak = self._observe(args, {"measure_memory": True}, "a larger input").peak_bytes
        self.require(
            peak is not None and peak <= megabytes * 1e6,
            "big-array",
            f"Your function needs far more memory than the task does. {advice}",
        )

    def _observe(self, args: tuple, kwargs: dict[str, Any], case: str) -> Observation:
        require_allowed_packages(self.function)
        given_args, given_kwargs = _copy((args, kwargs))
        # nbgrader gives no points to a cell that writes to stderr, as a warning does.
        output = io.StringIO() if self.hidden else sys.stdout
        try:
            with (
                redirect_stdout(output),
                redirect_stderr(output),
                warnings.catch_warnings(action="ignore"),
            ):
                seen = observe(self.function, *given_args, **given_kwargs)
        except Mistake:
            raise
        except Exception as error:
            self._explain(error, case)

        if seen.library_calls:
            self.fail(
                "library",
                f"Your function calls `{seen.library_calls[0]}` from course_lib, so it would earn "
                "no points. Write it with NumPy alone. Comparing the two in another cell is fine.",
            )
        self.require(
            _unchanged((args, kwargs), (given_args, given_kwargs)),
            "in-place",
            "Your function changed one of its arguments, which would spoil the caller's data. "
            "`a -= b` and `a[i] = b` both write into `a`: make a new array or a copy first.",
        )
        return seen

    def _explain(self, error: Exception, case: str) -> NoReturn:
        detail = " Run the check in your notebook to see Python's message."
        if not isinstance(error, StudentError):
            line, code = _last_own_line(error, self.function)
            detail = f"\n{code}\nPython says: {error}{advice_on(str(error))}"
            error = StudentError(type(error).__name__, line)
        if error.type_name == "NotImplementedError":
            self.fail(
                "not-answered",
                "This task has no answer yet. Put your code in place of `raise "
                "NotImplementedError()`, run that cell, and then run this one again.",
            )
        if self.hidden:
            detail = " Does it rely on the sizes or values of the visible examples?"
        self.fail("raised", f"Your function raised {error}.{detail}", case=case)


def _show_link(section: Section) -> None:
    """In Jupyter, link to the section. The text of an error cannot hold a link."""
    if running_shell():
        from IPython.display import Markdown, display

        link = f"[{section.title}]({section.notebook_link})"
        display(Markdown(f"**Not there yet.** The hint is below. It may help to reread {link}."))


def _last_own_line(error: Exception, function: object) -> tuple[int | None, str]:
    """The number and text of the student's line that raised `error`."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals is getattr(function, "__globals__", None):
            return line, linecache.getline(frame.f_code.co_filename, line).rstrip()
    return None, ""


def _copy(value: Any) -> Any:
    """Copy the data. Functions and generators stay shared, so that a test can watch them."""
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_copy, value))
    if isinstance(value, tuple):
        return tuple(map(_copy, value))
    return value.copy() if isinstance(value, np.ndarray) else value


def _unchanged(before: Any, after: Any) -> bool:
    if type(before) is not type(after):
        return False
    if isinstance(before, dict):
        return _unchanged(list(before.items()), list(after.items()))
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_unchanged, before, after))
    if isinstance(before, np.ndarray):
        return np.array_equal(before, after, equal_nan=before.dtype.kind == "f")
    return before is after or before == after
