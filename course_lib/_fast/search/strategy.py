"""Choose the quickest exact way to search, and run it block by block."""

import math
from contextlib import nullcontext
from functools import partial

import numpy as np

from course_lib._fast.search.blocks import query_blocks, run
from course_lib._fast.search.bounds import Bound, Frame, GroupSumBound, ProjectionBound, all_bounds
from course_lib._fast.search.brute_force import brute_force, uses_byte_products
from course_lib._fast.search.cells import Cells
from course_lib._fast.search.directions import correlated_groups, principal_directions
from course_lib._fast.search.number_kinds import comparable
from course_lib._fast.search.pruning import pruned_search
from course_lib._support.threads import cores
from course_lib._support.validation import Array

# Learning summaries takes time, which only this many (queries, pairs, features) pay back.
WORTH_SUMMARIES = {"l1": (64, 500_000, 64), "l2": (256, 2_000_000, 2)}
WORTH_THREADS = 5_000_000  # pairs x features
WORTH_THREADS_FOR_BYTE_PRODUCTS = 200_000_000  # each takes a fraction of a difference's time
WORTH_PRODUCTS = 500_000  # pairs x features
# Picking out and measuring this share of the pairs takes about as long as doing them all...
SHARE_OF_DIFFERENCES = 0.3  # ...by direct differences
SHARE_OF_BYTE_PRODUCTS, SHARE_OF_FLOAT_PRODUCTS = 0.05, 0.01  # ...by a matrix product
SAMPLE_ENTRIES = 2**23
MAX_FEATURES = 2**22  # the proofs about rounding assume this limit and the next
MAX_MARGIN = 0.05


def find_neighbours(X: Array, X_train: Array, k: int, metric: str) -> tuple[Array, Array]:
    """(distances, indices) of each query's k nearest training examples, nearest first."""
    dtype = np.float32 if X.dtype == X_train.dtype == np.float32 else np.float64
    X, X_train = comparable(X, X_train)
    least = WORTH_THREADS_FOR_BYTE_PRODUCTS if uses_byte_products(X, metric) else WORTH_THREADS
    threaded = len(X) > 1 and len(X) * X_train.size >= least
    with cores() if threaded else nullcontext(1) as threads:
        distances, indices = _search(X, X_train, k, metric, threads, learn=True)
    return distances.astype(dtype, copy=False), indices


def _search(
    X: Array, X_train: Array, k: int, metric: str, threads: int = 1, learn: bool = False
) -> tuple[Array, Array]:
    search, row_length = partial(brute_force, k=k, metric=metric), len(X_train)
    learned = learned_bound(X, X_train, k, metric) if learn else None
    if bound := learned or _product_bound(X, X_train, k, metric):
        # More cells rule out more, but each needs enough queries, and examples for their seeds.
        most = min(len(X) // 16, len(X_train) // (4 * (k + bound.spare_seeds)))
        cells = Cells(bound, X_train, max(min(math.isqrt(len(X_train)) // 2, most), 1), threads)
        fallback = partial(_search if learned and metric == "l2" else brute_force, metric=metric)
        share = _affordable_share(X, metric) if learned else SHARE_OF_DIFFERENCES
        search = partial(pruned_search, k=k, cells=cells, fallback=fallback, share=share)
        row_length = cells.nearby * cells.size
    parts = query_blocks(len(X), max(row_length, X.shape[1]), threads)
    found = run(lambda rows: search(X[rows], X_train), parts, threads, "Finding neighbours")
    distances, indices = zip(*found, strict=True)
    return np.concatenate(distances), np.concatenate(indices)


def learned_bound(X: Array, X_train: Array, k: int, metric: str) -> Bound | None:
    """A bound from summaries fitted to these examples, if it is likely to save time."""
    examples, features = X_train.shape
    sizes = (len(X), len(X) * examples, features)
    share = _affordable_share(X, metric)
    large = all(size >= least for size, least in zip(sizes, WORTH_SUMMARIES[metric], strict=True))
    if not large or k + 60 > examples * share or features > MAX_FEATURES:
        return None

    count = min(2048, SAMPLE_ENTRIES // features, examples // (16 if metric == "l2" else 2))
    chosen = np.random.default_rng(0).choice(examples, 2 * count, replace=False)
    sample, unseen = X_train[chosen[:count]], X_train[chosen[count:]]
    frame = Frame(X, X_train, sample)
    bound: Bound
    if metric == "l1":
        size = min(round(1.8 * features**0.5), 256)
        bound = GroupSumBound(frame, correlated_groups(frame.place(sample[:512]), size))
    else:
        size = min(round(8 * features**0.4), 192)
        bound = ProjectionBound(frame, principal_directions(frame.place(sample), size))
        if bound.margin > MAX_MARGIN:
            return None

    # Rehearse on a dozen queries, to see what share of the examples the bound fails to rule out.
    queries, rank = X[:: -(-len(X) // 12)], k * count // examples + 1
    to_beat = _search(queries, unseen, rank, metric)[0][:, -1]
    table = all_bounds(bound, bound.summarize(queries), bound.summarize(unseen))
    surviving = np.mean(table <= bound.limit(to_beat)[:, None], axis=1)
    return bound if np.median(surviving) < share else None


def _affordable_share(X: Array, metric: str) -> float:
    products = SHARE_OF_BYTE_PRODUCTS if X.dtype == np.uint8 else SHARE_OF_FLOAT_PRODUCTS
    return products if metric == "l2" else SHARE_OF_DIFFERENCES


def _product_bound(X: Array, X_train: Array, k: int, metric: str) -> Bound | None:
    """Floats have no exact matrix product, but a rounded one is still an excellent bound."""
    examples, features = X_train.shape
    large = len(X) >= 4 and len(X) * X_train.size >= WORTH_PRODUCTS
    few_seeds = k + 2 <= examples * SHARE_OF_DIFFERENCES * min(features / 64, 1)
    if metric == "l1" or uses_byte_products(X, metric) or not (large and few_seeds):
        return None
    bound = ProjectionBound(Frame(X, X_train, X_train[:: -(-examples // 64)]))
    return bound if bound.margin <= MAX_MARGIN else None
