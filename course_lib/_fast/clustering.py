"""The start and the steps of `k_means`, arranged for speed."""

import numpy as np

from course_lib._support.threads import map_blocks
from course_lib._support.validation import Array

TABLE_SIZE = 2**17  # distances worked on at once: few enough to stay in the cache


def distinct_rows(points: Array) -> Array:
    """Return indices such that `points[indices]` equals `np.unique(points, axis=0)`.

    Rows are sorted by one column after another, and only those still tied go on to the next.
    """
    order = np.arange(len(points))
    differs = order == 0  # does the row at this place in `order` differ from the one before it?
    tied = order.copy()  # the places whose rows are so far equal to a neighbour's
    for column in points.T:
        _, ranks = np.unique(column[order[tied]], return_inverse=True)
        keys = np.cumsum(differs[tied], dtype=np.int64) * len(tied) + ranks
        by_key = np.argsort(keys)
        order[tied] = order[tied[by_key]]
        starts_group = np.diff(keys[by_key], prepend=-1) != 0
        differs[tied] = starts_group
        tied = tied[~(starts_group & np.append(starts_group[1:], True))]
        later = tied[~differs[tied]]
        if np.array_equal(points[order[later[:1]]], points[order[later[:1] - 1]]) and (
            np.array_equal(points[order[later]], points[order[later - 1]])
        ):
            break  # whatever is still tied is a true copy
    return order[differs]


def fast_k_means_steps(points: Array, centres: Array, steps: int) -> Array:
    """Return the centres after `steps` rounds of `k_means_step`.

    Each centre keeps the sum of its points, and only points that change centre alter the sums.
    """
    centres, count = centres.copy(), len(centres)
    owner = np.full(len(points), count)  # a spare number, for points that have no centre yet
    sums = np.zeros(centres.shape)

    def reassign(block: slice) -> Array:
        table = points[block] @ minus_twice_centres
        table += squared_lengths
        old, new = owner[block], table.argmin(axis=1)
        moved = np.flatnonzero(old != new)
        transfers = np.zeros((count + 1, len(moved)))
        transfers[old[moved], np.arange(len(moved))] = -1
        transfers[new[moved], np.arange(len(moved))] = 1
        owner[block] = new
        return transfers[:count] @ points[block][moved]

    for _ in range(steps):
        minus_twice_centres = np.ascontiguousarray(-2 * centres.T)
        squared_lengths = np.sum(centres**2, axis=1)
        sums += sum(map_blocks(reassign, len(points), max(count, TABLE_SIZE // count)))
        sizes = np.bincount(owner, minlength=count)[:, None]
        np.divide(sums, sizes, out=centres, where=sizes > 0)
    return centres
