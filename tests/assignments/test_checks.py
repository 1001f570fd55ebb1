"""The checking toolkit: what it diagnoses, and what it keeps to itself."""

import importlib
import sys
import tracemalloc
import warnings

import numpy as np
import pytest

import course_lib
from course_lib.checks import Check, Mistake, Section, Slip, StudentError, held_out, observe

SECTION = Section("04-losses", "Softmax and cross-entropy")
EXPECTED = np.array([[1.375, 2.625, 7.125], [4.875, 5.25, 6.75]])


def failure(function, *args, hidden=False, expected=EXPECTED, slips=()):
    with pytest.raises(Mistake) as caught, Check(function, SECTION) as check:
        if hidden:
            check.hide()
        check(*args).equals(expected, *slips, n=5)
    return caught.value


WRONG_VALUES = [
    (None, "returns-none"),
    ("7", "type"),
    ([[1, 2], [3]], "type"),
    ((1.0, EXPECTED), "type"),
    (3.0, "shape"),
    (EXPECTED.ravel(), "shape"),
    (EXPECTED[None], "shape"),
    (np.empty((0, 3)), "shape"),
    (EXPECTED.T, "transposed"),
    (-EXPECTED, "sign"),
    (5 * EXPECTED, "sum-not-mean"),
    (EXPECTED / 5, "divided-by-n"),
    (2 * EXPECTED, "factor-2"),
    (EXPECTED / 2, "factor-2"),
    (EXPECTED / 255, "factor"),
    (EXPECTED + 1, "offset"),
    (EXPECTED * [1, np.nan, 1], "not-finite"),
    (EXPECTED * [1, np.inf, 1], "not-finite"),
    (EXPECTED * [1, 1.01, 1], "other"),
    (0 * EXPECTED, "other"),
    (EXPECTED > 3, "other"),
]


@pytest.mark.parametrize(("value", "code"), WRONG_VALUES)
def test_a_wrong_value_is_diagnosed_and_a_hidden_hint_quotes_no_value(value, code):
    assert failure(lambda: value).code == code
    hidden = failure(lambda: value, hidden=True)
    assert (hidden.code, hidden.section) == (code, SECTION)
    assert "Expected" not in hidden.hint
    assert not any(f"{number:.2f}"[:3] in hidden.hint for number in EXPECTED.flat)


def test_a_visible_hint_shows_the_values_or_the_worst_entry():
    assert "Expected: [[1.375, 2.625, 7.125], [4.875" in failure(lambda: EXPECTED**2).hint
    wrong = np.arange(100.0)
    wrong[[3, 41]] += [1, -9]
    hint = failure(lambda: wrong, expected=np.arange(100.0)).hint
    assert "At [41], expected 41 but yours is 32." in hint


def test_large_integers_must_match_exactly():
    assert failure(lambda: [20_001], expected=[20_000]).code == "other"


def test_a_matching_slip_comes_before_a_general_one_and_may_name_its_own_section():
    other = Section("04-losses", "Regularization")
    slips = [Slip("general", "Hm."), Slip("negated", "Minus?", -EXPECTED, other)]
    mistake = failure(lambda: -EXPECTED, slips=slips)
    assert (mistake.code, mistake.section) == ("negated", other)
    assert failure(lambda: 2 * EXPECTED, slips=slips).code == "general"
    assert failure(lambda: 3.0, slips=slips).code == "shape"


def test_a_gradient_is_checked_against_finite_differences():
    x = np.array([[1.0, -2.0, 0.5]])
    Check(lambda x: 3 * x**2, SECTION)(x).is_gradient_of(lambda x: np.sum(x**3), x)
    with pytest.raises(Mistake, match="N times too large"):
        Check(lambda x: 3 * x**2, SECTION)(x).is_gradient_of(lambda x: np.mean(x**3), x, n=3)


def test_a_dictionary_is_split_and_a_hidden_hint_names_no_key():
    def mistake(value, hidden):
        with pytest.raises(Mistake) as caught, Check(lambda: value, SECTION) as check:
            if hidden:
                check.hide()
            check().entries(["secret"])["secret"].equals(3)
        return caught.value

    Check(lambda: {"secret": 3}, SECTION)().entries(["secret"])["secret"].equals(3)
    assert mistake([3], hidden=False).code == "type"
    for value, code in [({}, "keys"), ({"secret": 3, "b": 1}, "keys"), ({"secret": -3}, "sign")]:
        visible, hidden = mistake(value, hidden=False), mistake(value, hidden=True)
        assert visible.code == hidden.code == code
        assert "secret" in visible.hint
        assert "secret" not in hidden.hint


def test_an_accuracy_must_reach_its_bar():
    result = Check(lambda: [0, 1, 1, 1], SECTION)()
    result.accuracy_at_least(np.array([0, 1, 1, 0]), 0.75)
    with pytest.raises(Mistake, match="accuracy is 75.0%"):
        result.accuracy_at_least(np.array([0, 1, 1, 0]), 0.76)


def test_a_change_in_place_is_found_and_does_not_reach_the_test():
    def spoil(arrays):
        arrays["W"][0] += 1
        return EXPECTED

    argument = {"W": np.zeros(3)}
    assert failure(spoil, argument).code == "in-place"
    assert not argument["W"].any()
    Check(lambda *_: 1, SECTION)(np.array([np.nan]), float("nan"), [len]).equals(1)


def test_an_exception_message_is_shown_only_for_visible_inputs():
    def tell(secret):
        raise ValueError(secret)

    assert "raise ValueError(secret)\nPython says: swordfish" in failure(tell, "swordfish").hint
    hidden = failure(tell, "swordfish", hidden=True)
    assert f"ValueError on line {tell.__code__.co_firstlineno + 1}." in hidden.hint
    assert "swordfish" not in hidden.hint
    assert hidden.__suppress_context__


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (StudentError("NotImplementedError", 3), "not-answered"),
        (StudentError("IndexError", 3), "raised"),
        (Mistake("Too slow.", "timeout"), "timeout"),
    ],
)
def test_failures_from_the_sandbox_keep_their_meaning(error, code):
    class Proxy:
        def __observe__(self):
            raise error

    mistake = failure(Proxy())
    assert (mistake.code, mistake.section) == (code, SECTION)


def test_nothing_reaches_stderr_and_hidden_calls_print_nothing(capsys):
    def noisy(word):
        warnings.warn(word, stacklevel=1)
        print(word, file=sys.stderr)
        return np.exp(1000.0) > 0

    with Check(noisy, SECTION) as check:
        check("shown").equals(1)
        check.hide()
        check("secret").equals(1)
    assert capsys.readouterr() == ("shown\nPassed every check.\n", "")


def sum_rows_in_a_loop(X):
    total = 0
    for row in X:
        total += row.sum()
    return total


@pytest.mark.parametrize(
    "function",
    [
        sum_rows_in_a_loop,
        lambda X: [row.sum() for row in X],
        lambda X: list(map(np.sum, X)),
        lambda X: np.apply_along_axis(np.add.reduce, 1, X),
        lambda X: np.vectorize(lambda x: x + 1)(X),
    ],
)
def test_loops_are_found_in_any_disguise(function):
    with pytest.raises(Mistake, match="loops over the examples"):
        Check(function, SECTION).vectorized((np.ones((3, 2)),), (np.ones((53, 2)),))


def test_printing_an_array_is_not_a_loop():
    def function(X):
        print(X)
        return X.sum(axis=1)

    assert observe(function, np.ones((3, 2))).steps == observe(function, np.ones((90, 2))).steps


def test_library_calls_are_named_unless_the_test_supplied_them():
    X = np.ones((60, 2))
    assert observe(lambda X: course_lib.softmax(X), X).library_calls == ["softmax"]
    assert observe(course_lib.softmax, X).library_calls == ["softmax"]

    def supplied(X):
        return sum_rows_in_a_loop(course_lib.softmax(X))

    for seen in [
        observe(lambda f: f(X), supplied),
        observe(lambda fs: fs[0](X), [supplied]),
        observe(lambda fs: fs["f"](X), fs={"f": supplied}),
    ]:
        assert (seen.result, seen.library_calls) == (60, [])
        assert seen.steps < 5


def test_observing_restores_the_tracer_after_an_error():
    before = sys.gettrace()
    with pytest.raises(ZeroDivisionError):
        observe(lambda: 1 / 0)
    assert sys.gettrace() is before


def test_memory_is_measured_only_when_asked_for():
    seen = observe(tracemalloc.is_tracing)
    assert (seen.result, seen.peak_bytes) == (False, None)
    with pytest.raises(ZeroDivisionError):
        observe(lambda: 1 / 0, measure_memory=True)
    assert not tracemalloc.is_tracing()


def test_measuring_memory_ignores_and_keeps_a_measurement_under_way():
    tracemalloc.start()
    try:
        earlier = np.ones(10**6) + np.ones(10**6)
        assert observe(np.sum, earlier, measure_memory=True).peak_bytes < 10**5
        assert tracemalloc.is_tracing()
    finally:
        tracemalloc.stop()


def test_a_large_temporary_array_is_found_though_it_is_gone_by_the_end():
    x = np.ones(1000)
    Check(lambda x: x.sum() * x, SECTION).memory_at_most((x,), 1, "No table.")
    with pytest.raises(Mistake, match="more memory.*No table") as caught:
        Check(lambda x: np.outer(x, x).sum(axis=0), SECTION).memory_at_most((x,), 1, "No table.")
    assert caught.value.code == "big-array"


def test_held_out_images_are_found_from_a_folder_below(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    with pytest.raises(FileNotFoundError, match="Only instructors"):
        held_out()
    np.savez(tmp_path / "held_out.npz", X=np.ones((2, 3, 3)), y=[4, 5])
    assert held_out()[1].tolist() == [4, 5]


def test_a_loop_in_a_helper_module_is_a_loop(tmp_path, monkeypatch):
    (tmp_path / "own_loops.py").write_text("def double(x):\n    return [2 * item for item in x]")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    helper = importlib.import_module("own_loops")
    check = Check(lambda x: helper.double(x), Section("01-images", "Images are arrays"))
    with pytest.raises(Mistake, match="loops over"):
        check.vectorized((np.ones(2),), (np.ones(100),))


def test_whole_numbers_too_large_for_a_float_are_told_apart():
    check = Check(lambda: np.array([2**53 + 1]), Section("01-images", "Images are arrays"))
    check().equals([2**53 + 1])
    with pytest.raises(Mistake):
        check().equals([2**53])
