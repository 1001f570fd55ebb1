"""Skip the training examples that a cheap lower bound proves too far away.

Measure the few examples with the smallest bounds, the *seeds*. The kth best of them is the
distance to beat, and an example or cell whose *bound* is beyond it holds no neighbour.
"""

from collections.abc import Callable, Iterator

import numpy as np

from course_lib._fast.search.bounds import all_bounds
from course_lib._fast.search.cells import Cells
from course_lib._fast.search.measuring import measure_pairs
from course_lib._support.validation import Array

Search = Callable[[Array, Array, int], tuple[Array, Array]]  # `find_neighbours` with its metric set

MAX_GROUP = 16
FALLBACK_COST = 10  # a fallback repays its start once it saves measuring a cell this many times


def pruned_search(
    X: Array, X_train: Array, k: int, cells: Cells, fallback: Search, share: float
) -> tuple[Array, Array]:
    """(distances, indices). Queries left with more than `share` of a cell use `fallback` on it."""
    bound, bounds = cells.bound, _BlockBounds(X, k, cells)
    seeds = bounds.take_seeds()
    rows = np.arange(len(X)).repeat(seeds.shape[1])
    distances = measure_pairs(X, X_train, rows, seeds.ravel(), bound.metric)
    to_beat = np.sort(distances.reshape(seeds.shape), axis=1)[:, k - 1]
    found = [(rows, seeds.ravel(), distances)]

    for rows, indices, survives in bounds.cell_by_cell(bound.limit(to_beat)[:, None]):
        which, places = np.divmod(np.flatnonzero(survives), len(indices))
        counts = np.bincount(which, minlength=len(rows))
        crowded = counts > 2 * k + share * len(indices)
        if counts[crowded].sum() > FALLBACK_COST * len(indices):
            in_order = np.sort(indices)  # so that ties go to the earlier example
            distances, nearest = fallback(X[rows[crowded]], X_train[in_order], k)
            found.append((rows[crowded].repeat(k), in_order[nearest.ravel()], distances.ravel()))
            which, places = which[~crowded[which]], places[~crowded[which]]
        rows, indices = rows[which], indices[places]
        distances = measure_pairs(X, X_train, rows, indices, bound.metric)
        close = distances <= to_beat[rows]
        found.append((rows[close], indices[close], distances[close]))

    rows, indices, distances = map(np.concatenate, zip(*found, strict=True))
    close = distances <= to_beat[rows]
    return _nearest_of_each_row(rows[close], indices[close], distances[close], k)


class _BlockBounds:
    """The bounds of a block of queries: stored for nearby cells, and made on demand for others."""

    def __init__(self, X: Array, k: int, cells: Cells) -> None:
        self.cells, self.queries = cells, cells.bound.summarize(X)
        self.seeds = k + cells.bound.spare_seeds
        self.to_cells, self.nearby = cells.survey(self.queries)
        # The table has a row for each visit of a query to a nearby cell, sorted by cell.
        self.visits = np.argsort(self.nearby, axis=None)
        ends = np.searchsorted(self.nearby.ravel()[self.visits], range(1, len(cells.members)))
        # Seeds are chosen by the minima of groups of columns. With 8 groups or more for each seed,
        # two of the smallest bounds seldom share a group.
        size = min(max(cells.nearby * cells.size // (8 * self.seeds), 1), MAX_GROUP)
        self.grouped = np.empty(
            (len(self.visits), size, -(-cells.size // size)), self.queries.dtype
        )
        self.tables = np.split(
            self.grouped.reshape(len(self.visits), -1), ends
        )  # one for each cell
        self.visitors = np.split(self.visits // cells.nearby, ends)
        self.ruled_out = np.inf if cells.bound.metric == "l2" else np.iinfo(np.int16).max
        for rows, examples, table in zip(self.visitors, cells.summaries, self.tables, strict=True):
            cells.bound.table(self.queries[rows], examples, out=table[:, : len(examples)])
            table[:, len(examples) :] = self.ruled_out

    def take_seeds(self) -> Array:
        """Examples with small bounds, a row for each query. `cell_by_cell` leaves them out."""
        visits, groups = np.argsort(self.visits).reshape(self.nearby.shape), self.grouped.shape[2]
        minima = self.grouped.min(axis=1)[visits].reshape(len(visits), -1)
        which, group = np.divmod(np.argpartition(minima, self.seeds - 1)[:, : self.seeds], groups)
        visits, cell = (np.take_along_axis(a, which, axis=1) for a in (visits, self.nearby))
        member = self.grouped[visits, :, group].argmin(axis=2)
        self.grouped[visits, member, group] = self.ruled_out
        return self.cells.indices[cell * self.cells.size + member * groups + group]

    def cell_by_cell(self, limits: Array) -> Iterator[tuple[Array, Array, Array]]:
        """The queries that reach a cell, its examples, and which pairs are within the limits."""
        in_reach = self.to_cells <= limits
        np.put_along_axis(in_reach, self.nearby, False, axis=1)  # these are in the table already
        for i, (rows, examples) in enumerate(zip(self.visitors, self.cells.summaries, strict=True)):
            within = self.tables[i][:, : len(examples)] <= limits[rows]
            if len(others := np.flatnonzero(in_reach[:, i])):
                table = all_bounds(self.cells.bound, self.queries[others], examples)
                rows, within = np.append(rows, others), np.vstack([within, table <= limits[others]])
            yield rows, self.cells.members[i], within


def _nearest_of_each_row(
    rows: Array, indices: Array, distances: Array, k: int
) -> tuple[Array, Array]:
    pairs = indices.astype(np.int64) << 32 | rows
    order = np.argsort(pairs)  # by index, which settles ties in the stable sort below
    order = order[np.diff(pairs[order], prepend=-1) != 0]  # the fallback can find a seed again
    narrow = rows[order].astype(np.min_scalar_type(rows.max()))  # narrow integers sort faster
    order = order[np.lexsort((distances[order], narrow))]
    counts = np.bincount(rows[order])
    first = order[(np.cumsum(counts) - counts)[:, None] + np.arange(k)]
    return distances[first], indices[first]
