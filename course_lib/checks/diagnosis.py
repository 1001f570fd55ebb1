"""Name the ways in which a result can differ from the expected one, in any task."""

import numpy as np

from course_lib.checks.tolerance import Tolerance

Diagnosis = tuple[str, str]  # a code and a hint

_SMALL = 12  # arrays of up to this many entries are shown whole


def as_numbers(value: object) -> np.ndarray | None:
    """`value` as an array of real numbers, or None if it is anything else."""
    try:
        array = np.asarray(value)
    except ValueError:  # rows of different lengths
        return None
    return array if array.dtype.kind in "biuf" else None


def wrong_shape(name: str, actual: tuple[int, ...], expected: tuple[int, ...]) -> Diagnosis:
    if not expected:
        return "shape", f"{name} should be one number, but is an array of shape {actual}."
    if not actual:
        return "shape", f"{name} is one number, but should be an array of shape {expected}."
    problem = f"{name} has shape {actual}, but should have shape {expected}."
    if actual == expected[::-1]:
        return "transposed", f"{problem} It looks transposed."
    return "shape", f"{problem} Print the shape after each step, and look at every `axis`."


@np.errstate(all="ignore")
def wrong_values(
    name: str, actual: np.ndarray, expected: np.ndarray, n: int | None, tolerance: Tolerance
) -> Diagnosis:
    """Say how two arrays of one shape differ, quoting no value. `n` counts the examples."""
    if (np.isfinite(expected) & ~np.isfinite(actual)).any():
        return "not-finite", (
            f"{name} holds NaN or infinity. Look for a division by zero, the log of zero, "
            "the root of a negative number or the exp of a large one."
        )
    if tolerance.accepts(actual.T, expected):
        return "transposed", f"{name} has the right values, but transposed."

    factors = [(-1.0, "sign", "has the right size but the wrong sign.")]
    if n is not None and n > 2:  # with fewer, a factor of N could be something else
        factors += [
            (n, "sum-not-mean", "is N times too large: it should be a mean over the N examples."),
            (1 / n, "divided-by-n", "is N times too small: is there a division by N too many?"),
        ]
    factors += [(2, "factor-2", "is twice too large."), (0.5, "factor-2", "is half its size.")]
    for factor, code, problem in factors:
        if expected.any() and tolerance.accepts(actual / factor, expected):
            return code, f"{name} {problem}"

    actual, expected = actual.astype(float), expected.astype(float)
    # Fewer than three values would fit a pattern by chance.
    if len(np.unique(expected)) > 2 and np.isfinite(expected).all():
        largest = np.abs(expected).argmax()
        factor = actual.flat[largest] / expected.flat[largest]
        if factor and tolerance.accepts(actual / factor, expected):
            return "factor", f"{name} is off by the same factor in every entry."
        if tolerance.accepts(actual - np.mean(actual - expected), expected):
            return "offset", f"{name} is off by the same amount in every entry."

    worst = _worst_entry(tolerance.errors(actual, expected))
    direction = "large" if actual[worst] > expected[worst] else "small"
    if not worst:
        return "other", f"{name} is too {direction}."
    return "other", f"{name} is not right. Its worst entry, {list(worst)}, is too {direction}."


def side_by_side(actual: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> str:
    """Both arrays, or the entry at which they differ most. For visible checks only."""
    if max(actual.size, expected.size) <= _SMALL:
        return f"\nExpected: {_written(expected)}\nYours:    {_written(actual)}"
    if actual.shape != expected.shape:
        return ""
    worst = _worst_entry(tolerance.errors(actual, expected))
    return f"\nAt {list(worst)}, expected {expected[worst]:.6g} but yours is {actual[worst]:.6g}."


def _worst_entry(errors: np.ndarray) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(errors.argmax(), errors.shape)))


def _written(array: np.ndarray) -> str:
    if array.ndim == 0:
        return f"{array.item():.6g}"
    return "[" + ", ".join(map(_written, array)) + "]"
