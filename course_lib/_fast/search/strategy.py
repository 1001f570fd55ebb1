"""Choose the quickest exact way to search, and run it block by block."""

from contextlib import nullcontext
from functools import partial

import numpy as np

from course_lib._fast.search.blocks import Workers, all_cores, blocks
from course_lib._fast.search.bounds import Bound, Frame, GroupSumBound, ProjectionBound, all_bounds
from course_lib._fast.search.brute_force import brute_force, smallest, uses_byte_products
from course_lib._fast.search.directions import correlated_groups, principal_directions
from course_lib._fast.search.measuring import measure_table
from course_lib._fast.search.number_kinds import comparable
from course_lib._fast.search.pruning import SHARE_OF_PRODUCTS, affordable_share, pruned_search
from course_lib._support.progress import progress
from course_lib._support.validation import Array

# Learning summaries takes time, which only enough queries, pairs and features pay back.
WORTH_SUMMARIES = {"l1": (64, 500_000, 64), "l2": (512, 15_000_000, 128)}
WORTH_THREADS = 5_000_000  # pairs x features
WORTH_THREADS_FOR_BYTE_PRODUCTS = 200_000_000  # each takes a fraction of a difference's time
WORTH_PRODUCTS = 500_000  # pairs x features
SAMPLE_ENTRIES = 2**23
MAX_FEATURES = 2**22  # the proofs assume these two
MAX_MARGIN = 0.05


def find_neighbours(X: Array, X_train: Array, k: int, metric: str) -> tuple[Array, Array]:
    """(distances, indices) of each query's k nearest training examples, nearest first."""
    dtype = np.float32 if X.dtype == X_train.dtype == np.float32 else np.float64
    X, X_train = comparable(X, X_train, metric)
    if X.dtype == object:
        return _search_huge_integers(X, X_train, k, metric)
    bound = choose_bound(X, X_train, k, metric)
    least = WORTH_THREADS_FOR_BYTE_PRODUCTS if uses_byte_products(X, metric) else WORTH_THREADS
    threaded = len(X) > 1 and len(X) * X_train.size >= least
    with all_cores() if threaded else nullcontext(Workers()) as workers:
        search = partial(brute_force, X_train=X_train, k=k, metric=metric)
        if bound:
            summaries = _summarize(bound, X_train, workers)
            search = partial(pruned_search, X_train=X_train, k=k, bound=bound, summaries=summaries)
        parts = workers.query_blocks(len(X), max(X_train.shape))
        found = workers.map(lambda rows: search(X[rows]), parts, "Finding neighbours")
    distances, indices = zip(*found, strict=True)
    return np.concatenate(distances, dtype=dtype), np.concatenate(indices)


def choose_bound(X: Array, X_train: Array, k: int, metric: str) -> Bound | None:
    """The bound that saves the most time, or None if brute force is quicker."""
    examples, features = X_train.shape
    sizes = (len(X), len(X) * examples, features)
    share = affordable_share(X, metric)
    try_summaries = (
        all(size >= least for size, least in zip(sizes, WORTH_SUMMARIES[metric], strict=True))
        and k + 60 <= examples * share / 2
    )
    # Floats have no exact matrix product, but a rounded one is still an excellent bound.
    try_products = (
        metric == "l2"
        and not uses_byte_products(X, metric)
        and len(X) >= 4
        and len(X) * X_train.size >= WORTH_PRODUCTS
        and k + 2 <= examples * share * min(features / 64, 1)
    )
    if not (try_summaries or try_products) or features > MAX_FEATURES:
        return None

    count = min(2048 if try_summaries else 64, SAMPLE_ENTRIES // features, examples // 2)
    chosen = np.random.default_rng(0).choice(examples, 2 * count, replace=False)
    sample, unseen = X_train[chosen[:count]], X_train[chosen[count:]]
    frame = Frame(X, X_train, sample)
    if try_summaries and (bound := _learn_bound(frame, sample, metric)):
        surviving = _surviving_share(bound, X, unseen, rank=k * count // examples)
        if surviving < (share if metric == "l1" else SHARE_OF_PRODUCTS):
            return bound
    whole = ProjectionBound(frame)
    return whole if try_products and whole.margin <= MAX_MARGIN else None


def _learn_bound(frame: Frame, sample: Array, metric: str) -> Bound | None:
    features = sample.shape[1]
    if metric == "l1":
        count = min(round(1.8 * features**0.5), 256)
        return GroupSumBound(frame, correlated_groups(frame.place(sample[:512]), count))
    basis = principal_directions(frame.place(sample), min(features // 6, 192))
    bound = ProjectionBound(frame, basis)
    return bound if bound.margin <= MAX_MARGIN else None


def _surviving_share(bound: Bound, X: Array, examples: Array, rank: int) -> float:
    """A rehearsal on a few queries: the share of the examples that the bound fails to rule out."""
    queries = X[:: -(-len(X) // 12)]
    to_beat = smallest(measure_table(queries, examples, bound.metric), rank + 1)[0][:, -1]
    bounds = all_bounds(bound, queries, examples)
    return float(np.mean(bounds <= bound.limit(to_beat)[:, None]))


def _summarize(bound: Bound, X_train: Array, workers: Workers) -> Array:
    first = bound.summarize(X_train[:1])
    summaries = np.empty((len(first), len(X_train)), first.dtype)

    def fill(rows: slice) -> None:
        summaries[:, rows] = bound.summarize(X_train[rows])

    workers.map(fill, blocks(len(X_train), 2**20 // X_train.shape[1]), "Summarizing examples")
    return summaries


def _search_huge_integers(X: Array, X_train: Array, k: int, metric: str) -> tuple[Array, Array]:
    """Slow, but exact for integers whose distances float64 cannot tell apart."""
    power = 1 if metric == "l1" else 2
    distances, indices = np.empty((len(X), k)), np.empty((len(X), k), np.intp)
    for row in progress(range(len(X)), "Finding neighbours"):
        totals = np.sum(np.abs(X[row] - X_train) ** power, axis=1)
        indices[row] = np.argsort(totals, kind="stable")[:k]
        distances[row] = totals[indices[row]]
    return distances ** (1 / power), indices
