"""A check gives the same verdict and the same hint whether the numbers are tiny or huge."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib.checks import Check, Mistake, Section, Slip

SECTION = Section("05-optimization", "Numerical gradients")
seeded = settings(max_examples=60, derandomize=True, deadline=None)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def scales(digits):
    return st.integers(-digits, digits).map(lambda power: 10.0**power)


def result_of(value, *args):
    return Check(lambda *_: value, SECTION)(*args)


def code_of(requirement, *args, **kwargs):
    try:
        requirement(*args, **kwargs)
    except Mistake as mistake:
        return mistake.code
    return None


def verdict(value, expected, *slips, given=(), **options):
    return code_of(result_of(value, *given).equals, expected, *slips, **options)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([0, 0], [1e-5, 5e-5]),
        ([0, 0], [1e-20, 5e-20]),
        ([1.01e-5, 5e-5], [1e-5, 5e-5]),
        (0.0, 1e-9),
        ([1, 0], [1, 1e-9]),
        ([1e6, 0], [1e6, 1e-5]),
        ([np.pi, 0], [np.pi, np.pi * 1e-5]),
        ([np.pi * 1e12, 0], [np.pi * 1e12, np.pi]),
        ([1e-5, 0], [0.0, 0.0]),
        ([5e-5, 3], [0, 3]),
        ([1e-9, 3e-9], [0, 3e-9]),
        ([np.inf, 1], [1e308, 1]),
        ([1e308, 1], [np.inf, 1]),
        ([np.nan, 1], [0.0, 1]),
    ],
)
def test_a_wrong_value_fails_however_small(value, expected):
    assert verdict(value, expected, given=[np.ones(2)]) is not None


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0.012_34, 0.0123),
        (0.123_04, 0.123),
        ([0.004_649, -0.566_01, 0.000_04], [0.0046, -0.566, 0.0]),
        (0.1 + 0.2 - 0.3, 0.0),
        (0.0, 0.1 + 0.2 - 0.3),
        ([0, 2.0], [0.1 + 0.2 - 0.3, 2.0]),
        ([-np.inf, np.nan, 1], [-np.inf, np.nan, 1]),
        ([], []),
    ],
)
def test_typed_numbers_and_the_remains_of_a_zero_pass(value, expected):
    assert verdict(value, expected, given=[np.ones(2)]) is None


@seeded
@given(generators, scales(200))
def test_each_mistake_has_one_diagnosis_at_every_scale(rng, scale):
    expected = scale * rng.uniform(1, 9, size=(3, 3))
    slips = Slip("nothing", "", 0 * expected), Slip("reversed", "", expected[::-1])
    for value, code in [
        (expected * (1 + 1e-6 * rng.normal(size=(3, 3))), None),
        (expected * [1, 1.001, 1], "other"),
        (0 * expected, "nothing"),
        (expected[::-1], "reversed"),
        (expected.T, "transposed"),
        (-expected, "sign"),
        (5 * expected, "sum-not-mean"),
        (expected / 5, "divided-by-n"),
        (2 * expected, "factor-2"),
        (1.01 * expected, "factor"),
        (expected + scale, "offset"),
    ]:
        assert verdict(value, expected, *slips, given=[expected], n=5) == code


@seeded
@given(generators, scales(15))
def test_float32_and_cancellation_pass_at_every_scale(rng, scale):
    A, B = scale * rng.normal(size=(2, 6, 200))
    assert verdict(np.float32(A / 100) @ np.float32(B.T), A @ B.T / 100, given=[A]) is None
    assert verdict(np.float32(A), A, given=[A]) is None
    assert verdict((A + 1e6 * B) - 1e6 * B, A, given=[A]) is None


@seeded
@given(generators, scales(30))
def test_distances_from_the_multiplied_out_square_pass_at_every_scale(rng, scale):
    X = scale * rng.random((5, 50))
    squares = np.sum(X**2, axis=1)
    quick = np.sqrt(np.abs(squares[:, None] - 2 * X @ X.T + squares))
    exact = np.linalg.norm(X[:, None] - X, axis=2)
    assert verdict(quick, exact, given=[X]) is None
    assert verdict(quick + 1e-3 * scale * np.eye(5), exact, given=[X]) is not None


@seeded
@given(generators, scales(9))
def test_an_expected_zero_is_judged_by_the_size_of_the_arguments(rng, scale):
    x = scale * rng.normal(size=20)
    assert verdict(np.mean(x - x.mean()), 0.0, given=[x]) is None
    assert verdict(0.0, np.mean(x - x.mean()), given=[x]) is None
    assert verdict(1e-3 * scale, 0.0, given=[x]) is not None


@seeded
@given(generators, scales(12), scales(20), st.sampled_from([0, 1, 1e4]))
def test_a_gradient_is_judged_at_every_scale_of_x_and_of_f(rng, width, height, level):
    def f(x):
        return height * (level + np.sum(np.sin(x[1:] / width) + (x[1:] / width) ** 3))

    x = width * rng.uniform(0.5, 2, size=4)
    right = height / width * (np.cos(x / width) + 3 * (x / width) ** 2) * [0, 1, 1, 1]
    for value, code in [(right, None), (0 * right, "other"), (-right, "sign")]:
        assert code_of(result_of(value, x).is_gradient_of, f, x) == code
    assert code_of(result_of(right * [1, 1, 1.01, 1], x).is_gradient_of, f, x) == "other"


@pytest.mark.parametrize(
    ("f", "x", "gradient"),
    [
        (lambda x: np.sum(x**3), np.zeros(2), np.zeros(2)),
        (lambda x: np.sum(x / x.sum()), np.array([0.3, 1.7]), np.array([1e-17, 0])),
        (lambda x: np.sum(np.log(x)), np.array([1e-6, 2e-6]), np.array([1e6, 5e5])),
        (lambda x: 1e6 + 1e-3 * x.sum(), np.ones(2), np.full(2, 1e-3)),
        (lambda x: np.logaddexp(*x) - x[0], np.array([3000.0, 2980]), np.exp(-20) * np.r_[-1, 1]),
    ],
)
def test_the_noise_of_finite_differences_costs_a_right_gradient_nothing(f, x, gradient):
    with np.errstate(all="ignore"):
        assert code_of(result_of(gradient, x).is_gradient_of, f, x) is None
        assert code_of(result_of(1.1 * gradient + 1e-3, x).is_gradient_of, f, x) is not None


@seeded
@given(generators, st.sampled_from([1e-12, 1e-6, 1e-2]))
def test_a_tolerance_of_the_test_s_own_is_an_amount_plus_a_share(rng, tolerance):
    expected = np.r_[0, 1, 100 * rng.normal(size=3)]
    value = expected + 1.2 * tolerance * (1 + np.abs(expected)) * rng.uniform(-1, 1, size=5)
    passes = verdict(value, expected, tolerance=tolerance) is None
    assert passes == np.allclose(value, expected, tolerance, tolerance)


def test_a_tolerance_never_lets_zeros_pass_for_tiny_values():
    assert verdict([0, 0], [1e-5, 5e-5], tolerance=1e-2) == "other"
    assert verdict([1.005e-5, 5e-5], [1e-5, 5e-5], tolerance=1e-2) is None
    assert verdict(0.005, 0.0, tolerance=1e-2) is None


def test_a_hint_names_an_entry_that_is_wrong_and_not_one_that_is_merely_large():
    with pytest.raises(Mistake, match=r"worst entry, \[1\], is too small"):
        result_of([1e9 + 50, 0]).equals([1e9, 0.5])


def test_an_infinity_that_was_expected_is_not_blamed():
    assert verdict([-np.inf, 1, 5], [-np.inf, 1, 3]) == "other"
