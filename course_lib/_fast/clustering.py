"""The start and the steps of `k_means`, arranged for speed."""

import math
from functools import partial

import numpy as np

from course_lib._support.threads import map_blocks
from course_lib._support.validation import Array

FLOAT32 = np.finfo(np.float32)
COLUMNS_BETWEEN_CHECKS = 6
TILE_ROWS = 256  # as in `products`, small products are the quickest
TABLE_SIZE = 2**18  # distances worked on at once: few enough to stay in the cache


def distinct_rows(points: Array) -> Array:
    """Return indices such that `points[indices]` equals `np.unique(points, axis=0)`.

    Rows are sorted by one column after another, and only those still tied go on to the next.
    """
    order = np.arange(len(points))
    is_first = order == 0  # does the row at this place in `order` differ from the one before?
    tied = order.copy()  # the places whose rows are, so far, equal to a neighbour's
    for done, column in enumerate(points.T, start=1):
        _, ranks = np.unique(column[order[tied]], return_inverse=True)
        keys = np.cumsum(is_first[tied], dtype=np.int64) * len(tied) + ranks  # group, then rank
        by_key = np.argsort(keys)
        order[tied] = order[tied[by_key]]
        is_first[tied] = np.diff(keys[by_key], prepend=-1) != 0
        tied = tied[~(is_first[tied] & np.append(is_first[tied[1:]], True))]
        if done % COLUMNS_BETWEEN_CHECKS == 0:  # a group of true copies needs no more sorting
            group = np.cumsum(is_first[tied]) - 1
            rows = points[order[tied]]
            differs = (rows != rows[is_first[tied]][group]).any(axis=1)
            tied = tied[np.isin(group, group[differs])]
        if not len(tied):
            break
    return order[is_first]


def fast_k_means_steps(points: Array, centres: Array, steps: int) -> Array:
    """Return the centres after `steps` rounds of `k_means_step`.

    Most points stay with their centre from one step to the next. `_Screen` shows which ones surely
    do, the rest are measured, and only those that move alter their centres' running sums.
    """
    count, centres = len(centres), centres.copy()
    owner = np.full(len(points), count)  # a spare number, for points that have no centre yet
    sums, screen = np.zeros(centres.shape), _Screen(points)

    def reassign(first_step: bool, block: slice) -> Array:
        rows, owners = points[block], owner[block]
        unsure = np.arange(len(rows)) if first_step else screen.may_move(block, owners)
        rows, each = rows.take(unsure, axis=0), np.arange(len(unsure))
        table = rows @ minus_twice_centres
        table += squared_lengths
        nearest = table.argmin(axis=1)
        transfers = np.zeros((len(unsure), count + 1))  # +1 where a point arrives, -1 where it left
        transfers[each, nearest] = 1
        transfers[each, owners[unsure]] -= 1
        owners[unsure] = nearest
        return transfers[:, :count].T @ rows

    # Each block returns `count` x D sums, so with `count` rows or more they take little memory.
    rows_at_once = TILE_ROWS * math.ceil(max(count, TABLE_SIZE // count) / TILE_ROWS)
    for step in range(steps):
        minus_twice_centres = np.ascontiguousarray(-2 * centres.T)
        squared_lengths = np.sum(centres**2, axis=1)
        screen.set_centres(centres, squared_lengths)
        changes = sum(map_blocks(partial(reassign, step == 0), len(points), rows_at_once))
        if step and not np.any(changes):
            break  # every later step would be the same
        sums += changes
        sizes = np.bincount(owner, minlength=count)[:, None]
        np.divide(sums, sizes, out=centres, where=sizes > 0)
    return centres


class _Screen:
    """Estimates `|c|^2 - 2 p.c` in float32, to find points whose centre is clearly the nearest.

    An estimate that overflows proves nothing, and its point is measured.
    """

    @np.errstate(over="ignore")
    def __init__(self, points: Array) -> None:
        N, D = points.shape
        # Each tile holds its points as columns, with a last row of ones that will add |c|^2.
        self.tiles = np.ones((math.ceil(N / TILE_ROWS), D + 1, TILE_ROWS), np.float32)
        for tile, start in zip(self.tiles, range(0, N, TILE_ROWS), strict=True):
            tile[:D, : N - start] = points[start : start + TILE_ROWS].T
        self.squared_lengths = np.einsum("nd,nd->n", points, points)
        # Each estimate is off by less than half of this, times |p|^2 + the largest |c|^2.
        self.rounding = 4 * (D + 4) * FLOAT32.eps

    @np.errstate(over="ignore")
    def set_centres(self, centres: Array, squared_lengths: Array) -> None:
        """Take in the centres of a new step."""
        self.terms = np.column_stack([-2 * centres, squared_lengths]).astype(np.float32)
        self.longest = squared_lengths.max() + FLOAT32.tiny

    @np.errstate(over="ignore", invalid="ignore")
    def may_move(self, block: slice, owners: Array) -> Array:
        """Return the places, in a `block` of whole tiles, of points that may leave their owner."""
        table = self.terms @ self.tiles[block.start // TILE_ROWS : block.stop // TILE_ROWS]
        each, entries = np.arange(len(owners)), table.ravel()  # table: (tiles, centres, points)
        own = (each // TILE_ROWS * (len(self.terms) - 1) + owners) * TILE_ROWS + each
        to_owner = entries[own]
        entries[own] = np.inf
        lead = table.min(axis=1).ravel()[: len(owners)] - to_owner
        error = self.rounding * (self.squared_lengths[block] + self.longest)
        return np.flatnonzero(~((lead > error) & np.isfinite(lead)))
