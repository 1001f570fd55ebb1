"""Exact nearest-neighbour search: the answer of `knn.plain_neighbours`, found much faster.

The idea is in `pruning`. docs/neighbour-search.md has the whole design and its proofs.
"""

from course_lib._fast.search.folds import neighbours_in_other_folds
from course_lib._fast.search.strategy import find_neighbours

__all__ = ["find_neighbours", "neighbours_in_other_folds"]
