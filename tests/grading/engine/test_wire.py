"""What crosses between a test and an answer. Plain Python is the oracle."""

import json
import socket
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from course_lib.checks import Mistake, StudentError, observe
from course_tools.grading.engine.guest.channel import Broken, Channel
from course_tools.grading.engine.guest.peer import Peer
from course_tools.grading.engine.proxy import Proxy
from course_tools.grading.engine.sandbox import Sandbox
from course_tools.grading.engine.session import CellRun, Session
from course_tools.grading.engine.submission import Submission

ANSWERS = """
import numpy as np

def same(value):
    return value

def change(array, items, table, members, rng):
    array += 1
    items.append(array)
    items[0][0] = 9
    table["velocity"] = np.zeros(2)
    members.discard(1)
    return rng.random()

def perturb(f, x):
    values = []
    for i in range(2):
        x[i] += 1
        values.append(f(x))
        x[i] -= 1
    return values

def apply(f, *args, **kwargs):
    return f(*args, **kwargs)

def pass_own(f):
    return f(lambda x: x + 1)

def loop(n):
    for _ in range(n):
        pass

def make(kind):
    return eval(kind)
"""


@pytest.fixture(scope="module")
def sandbox(isolation):
    sandbox = Sandbox(isolated=True)
    yield sandbox
    sandbox.close()


@pytest.fixture(scope="module")
def remote(sandbox):
    session = Session(sandbox, cpu_seconds=60, submission=Submission([], ()))
    session.add(CellRun(ANSWERS, 1))
    with session.test():
        yield lambda name: Proxy(name, session)
    session.close()


@pytest.fixture(params=["plain", "sandboxed"])
def answer(request, remote):
    names = {"__name__": "__main__"}
    exec(ANSWERS, names)
    return names.get if request.param == "plain" else remote


DTYPES = st.one_of(
    arrays.boolean_dtypes(),
    arrays.integer_dtypes(),
    arrays.unsigned_integer_dtypes(),
    arrays.floating_dtypes(),
)
KEYS = st.none() | st.booleans() | st.integers() | st.text()
LEAVES = st.one_of(
    KEYS,
    st.floats(),
    st.builds(range, st.integers(-9, 9), st.integers(-9, 9)),
    DTYPES.flatmap(arrays.from_dtype),
    arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0)).map(np.transpose),
)


def nested(inner):
    return st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.recursive(LEAVES, nested, max_leaves=8))
def test_plain_data_is_the_same_on_the_other_side(remote, value):
    seen = remote("apply")(lambda x: x, value)
    assert repr(seen) == repr(value)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.recursive(LEAVES, nested, max_leaves=8))
def test_plain_data_survives_a_copy_made_in_the_sandbox(remote, value):
    copied = remote("apply")(lambda: value)  # a callback's result is not shared afterwards
    assert repr(copied) == repr(value)


def test_changes_in_place_and_identity_come_back(answer):
    array, items, table, members = np.zeros((2, 3)).T, [[0]], {}, {1, 2}
    rng, twin = np.random.default_rng(1), np.random.default_rng(1)
    assert answer("change")(array, items, table, members, rng) == twin.random()
    assert rng.random() == twin.random()
    assert array.tolist() == [[1, 1]] * 3 and items[0] == [9] and items[1] is array
    assert table["velocity"].tolist() == [0, 0] and members == {2}
    assert answer("same")(array) is array


@pytest.mark.parametrize("size", [2, 100_000])
def test_a_callback_sees_the_argument_as_it_is_then(answer, size):
    x = np.zeros(size)
    assert answer("perturb")(lambda _: x[:2].tolist(), x) == [[1, 0], [0, 1]]
    assert not x.any()


def test_callbacks_can_nest_and_change_their_arguments(answer):
    apply = answer("apply")
    assert apply(apply, apply, lambda a, b: a - b, 5, b=3) == 2
    assert answer("pass_own")(lambda own: own(1)) == 2
    items = []
    apply(lambda given: given.append(1), items)
    assert items == [1]


def test_a_mistake_raised_in_a_callback_reaches_the_test(answer):
    def complain():
        raise Mistake("Wrong shape.", "shape")

    with pytest.raises(Mistake, match="Wrong shape"):
        answer("apply")(answer("apply"), complain)


def test_observing_counts_the_same_steps(answer):
    few, many = (observe(answer("loop"), n).steps for n in (0, 50))
    assert many - few == 100


def test_observing_measures_the_same_memory(answer):
    make, source = answer("make"), "np.ones(10**6).sum()"
    assert observe(make, source).peak_bytes is None
    assert observe(make, source, measure_memory=True).peak_bytes == pytest.approx(8e6, rel=0.01)


def test_read_only_arrays_stay_read_only(remote):
    x = np.zeros(2)
    x.flags.writeable = False
    with pytest.raises(StudentError, match="ValueError"):
        remote("perturb")(sum, x)


@pytest.mark.parametrize(
    "kind", ["object()", "np.array([None])", "iter([])", "range(10**12)", "10**5000"]
)
def test_other_results_are_refused_and_the_session_goes_on(remote, kind):
    with pytest.raises(Mistake, match="cannot be checked"):
        remote("make")(kind)
    assert remote("same")(1) == 1


def frame(tree, sizes=(), changes=()):
    text = json.dumps([[["tuple", ["return", tree]], changes], sizes]).encode()
    return struct.pack("!I", len(text)) + text


def receive(message):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(message)
        theirs.shutdown(socket.SHUT_WR)
        return Peer(Channel(ours)).call("anything")


@pytest.mark.parametrize(
    "message",
    [
        b"\xff\xff\xff\xff",
        struct.pack("!I", 3) + b"\x80\x04N",
        frame(["array", "|O8", [1], "C", True], [8]) + bytes(8),
        frame(["array", "<f8", [10**12, 0], "C", True], [0]),
        frame(["array", "<f8", [2], "C", True], [8]) + bytes(8),
        frame(["range", 0, 10**12, 1]),
        frame(["shared", 5]),
        frame(["list", [["list", []], *(["list", [["shared", n]] * 2] for n in range(60))]]),
        frame(None, [2**40]),
        frame(None, changes=[[0, 1]]),
    ],
)
def test_a_malformed_reply_is_refused(message):
    assert receive(frame(["list", [1]])) == [1]
    with pytest.raises(Broken):
        receive(message)
