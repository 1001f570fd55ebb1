"""`softmax_from_scores` for arguments that are known to be good."""

import numpy as np

from course_lib._support.validation import Array


def fast_softmax_from_scores(scores: Array, y: Array) -> tuple[float, Array]:
    """Return the cross-entropy loss of N x K `scores`, and `dscores`."""
    N = len(y)
    table = scores.T.copy()  # K x N: NumPy is slow to sum short rows, and quick to add long ones
    entries, correct = table.ravel(), y * N + np.arange(N)
    table -= table.max(axis=0)
    true_scores = entries[correct]
    np.exp(table, out=table)
    totals = table.sum(axis=0)
    loss = float((np.log(totals) - true_scores).sum()) / N
    table /= totals * N
    entries[correct] -= 1 / N
    return loss, table.T
