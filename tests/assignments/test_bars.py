"""Accuracy bars lie well below what right answers reach. `pytest -s` prints the spread."""

import itertools
from collections import defaultdict

import numpy as np
import pytest

from course_lib.checks import Check
from tests.assignments.harness import all_tasks

pytestmark = pytest.mark.slow

SEEDS = range(20)
TASKS_WITH_BARS = [task for task in all_tasks() if "at_least(" in "".join(task.tests)]


@pytest.mark.parametrize("task", TASKS_WITH_BARS, ids=lambda task: task.id)
def test_a_right_answer_never_misses_a_bar_by_luck(task, monkeypatch):
    reached = defaultdict(list)
    monkeypatch.setattr(
        Check, "at_least", lambda _, share, bar, what, case="": reached[what, bar].append(share)
    )
    hide = Check.hide
    right = itertools.cycle(answer for answer in task.answers if answer.right)
    for seed, answer in zip(SEEDS, right, strict=False):
        monkeypatch.setattr(Check, "hide", lambda check, _=0, seed=seed: hide(check, seed))
        assert task.grade(answer.source) is None, f"{answer.label!r} with seed {seed}"

    assert reached
    for (what, bar), shares in reached.items():
        mean, spread = np.mean(shares), np.std(shares, ddof=1)
        summary = f"{task.id}, {what}: bar {bar}, mean {mean:.3f}, sd {spread:.3f}"
        print(f"\n{summary}, lowest {min(shares):.3f}")
        assert spread > 0, "draw the training or test images with the generator from check.hide()"
        assert bar <= min(min(shares), mean - 4 * spread), f"too high a bar. {summary}"
        assert bar >= mean - 6 * spread - 0.02, f"too low a bar. {summary}"
