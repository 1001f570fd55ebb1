"""What a student's function returned, and the things a test can ask of it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from course_lib.checks.diagnosis import as_numbers, side_by_side, wrong_shape, wrong_values
from course_lib.checks.judge import Judge
from course_lib.checks.sections import Section
from course_lib.checks.slopes import measure_gradient
from course_lib.checks.tolerance import Tolerance
from course_lib.gradcheck import numerical_gradient


@dataclass(frozen=True)
class Slip:
    """A mistake that students make: if the result is what it `gives`, show this `hint`.

    Without `gives` it explains any wrong values, which suits a case built to test one thing.
    """

    code: str
    hint: str
    gives: ArrayLike | None = None
    section: Section | None = None


@dataclass(frozen=True)
class Result:
    """The `value` of one call. Each method passes quietly or raises a `Mistake`."""

    check: Judge
    value: Any
    case: str
    name: str = "Your result"
    input_size: float = 0.0  # the largest number in the call's arrays

    def unpack(self, *names: str) -> list["Result"]:
        """Split a tuple: `loss, dW = check(W, X, y).unpack("loss", "dW")`."""
        if not isinstance(self.value, tuple | list) or len(self.value) != len(names):
            self._fail("type", f"Return {len(names)} things, in this order: {', '.join(names)}.")
        return [
            replace(self, value=value, name=f"Your `{name}`")
            for name, value in zip(names, self.value, strict=True)
        ]

    def entries(self, keys: Collection[str]) -> dict[str, "Result"]:
        """Split a dictionary, which must have just these keys: `check(...).entries(["W", "b"])`."""
        if not isinstance(self.value, dict):
            self._fail("type", f"{self.name} should be a dictionary.")
        if self.value.keys() != set(keys):
            problem = "lacks a key" if set(keys) - self.value.keys() else "has a key too many"
            wanted = "" if self.check.hidden else f" Its keys should be: {', '.join(keys)}."
            self._fail("keys", f"Your dictionary {problem}.{wanted}")
        # In a hidden test, a key is part of the input.
        names = {key: "One entry" if self.check.hidden else f"Your `{key}` entry" for key in keys}
        return {key: replace(self, value=self.value[key], name=names[key]) for key in keys}

    def array(self, shape: tuple[int, ...] | None = None) -> np.ndarray:
        """The value, once it is known to be an array of numbers (of this shape, if given)."""
        array = as_numbers(self.value)
        if array is None:
            self._fail("type", f"{self.name} should be a number or an array of numbers.")
        if shape is not None and array.shape != shape:
            self._fail(*wrong_shape(self.name, array.shape, shape))
        return array

    def integers(self) -> "Result":
        """Require whole numbers that can index an array, as labels and positions must."""
        if self.array().size and self.array().dtype.kind not in "iu":
            self._fail("dtype", f"{self.name} should have an integer dtype, to serve as an index.")
        return self

    def floats(self) -> "Result":
        """Require a floating-point dtype, even where every value is a whole number."""
        if self.array().dtype.kind != "f":
            self._fail("dtype", f"{self.name} should hold floats, whatever the arguments hold.")
        return self

    def equals(
        self,
        expected: ArrayLike,
        *slips: Slip,
        n: int | None = None,
        tolerance: float | None = None,
    ) -> None:
        """Require the shape and values of `expected`. Give `n` if it is a mean of n examples.

        Rounding is allowed for, at any scale. With a `tolerance`, each entry may instead be off
        by that amount plus that share of its size.
        """
        self._compare(np.asarray(expected), slips, n, Tolerance(tolerance, self.input_size))

    def is_gradient_of(
        self, f: Callable[[np.ndarray], float], x: np.ndarray, *slips: Slip, n: int | None = None
    ) -> None:
        """Require the gradient of `f` at `x`, which must be away from any kink of `f`."""
        gradient, uncertainty = numerical_gradient(f, x), 0.0
        # One quick measurement settles most right answers. Zeros may be a step lost in rounding.
        if not (gradient.any() and Tolerance().accepts(self.array(), gradient)):
            gradient, uncertainty = measure_gradient(f, x)
        input_size = 0.0 if gradient.any() else self.input_size  # a slope may be truly tiny
        self._compare(gradient, slips, n, Tolerance(None, input_size, uncertainty))

    def accuracy_at_least(self, y: np.ndarray, bar: float) -> None:
        """Require predictions of which a share of `bar` or more equal the labels `y`."""
        self.check.at_least(float(np.mean(self.array(y.shape) == y)), bar, "accuracy", self.case)

    def _compare(
        self, expected: np.ndarray, slips: tuple[Slip, ...], n: int | None, tolerance: Tolerance
    ) -> None:
        actual = self.array()
        earlier = self.check.passed_values.setdefault(self.name, [])
        if tolerance.accepts(actual, expected):
            earlier.append(actual)
            return

        values = "" if self.check.hidden else side_by_side(actual, expected, tolerance)
        for slip in slips:
            if slip.gives is not None and tolerance.explains(
                actual, np.asarray(slip.gives), expected
            ):
                self._fail(slip.code, slip.hint + values, slip.section)
        if earlier and all(np.array_equal(actual, value) for value in earlier):
            hint = f"{self.name} stayed the same when the arguments changed. Does it use them all?"
            self._fail("constant", hint + values)
        self.array(expected.shape)
        for slip in slips:
            if slip.gives is None:
                self._fail(slip.code, slip.hint + values, slip.section)
        code, hint = wrong_values(self.name, actual, expected, n, tolerance)
        self._fail(code, hint + values)

    def _fail(self, code: str, hint: str, section: Section | None = None) -> NoReturn:
        self.check.fail(code, hint, section, self.case)
