"""Time one library on one job, in a process of its own so that it can have its own BLAS kernel.

`neighbours.py` runs this. Peers are handed float32 rows ready-made; course_lib is timed from
the images as they are. Fitting is counted for all.
"""

import json
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from neighbour_crops import CROPS
from timing import best_time

from course_lib import KNearestNeighbors, cross_validate_k, load, stratified_folds
from course_lib._support.validation import Array

K = 10
KS = [1, 3, 5, 8, 10, 12, 15, 20, 50, 100]
REPEAT_BELOW = 8  # seconds; anything slower is run once


def course_lib_search(X: Array, X_train: Array, metric: str) -> Array:
    return KNearestNeighbors(K, metric).fit(X_train, np.zeros(len(X_train), int)).kneighbors(X)[1]


def faiss_search(X: Array, X_train: Array, metric: str) -> Array:
    import faiss

    index = faiss.IndexFlat(X.shape[1], faiss.METRIC_L1 if metric == "l1" else faiss.METRIC_L2)
    index.add(X_train)
    return index.search(X, K)[1]


def torch_search(X: Array, X_train: Array, metric: str) -> Array:
    import torch

    train, found = torch.from_numpy(X_train), []
    squares = torch.linalg.vector_norm(train, dim=1) ** 2
    for block in torch.from_numpy(X).split(1000):
        if metric == "l1":
            table = torch.cdist(block, train, p=1)
        else:  # quicker than cdist, and ranks alike
            table = torch.addmm(squares, block, train.T, alpha=-2)
        found.append(table.topk(K, largest=False).indices)
    return torch.cat(found).numpy()


def scikit_learn_search(X: Array, X_train: Array, metric: str) -> Array:
    from sklearn.neighbors import NearestNeighbors

    name = {"l1": "manhattan", "l2": "euclidean"}[metric]  # "l2" misses its matrix-product path
    search = NearestNeighbors(n_neighbors=K, algorithm="brute", metric=name, n_jobs=-1)
    return search.fit(X_train).kneighbors(X)[1]


def grid_search(X: Array, y: Array, jobs: int) -> Array:
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier

    splits = [(np.delete(np.arange(len(y)), part), part) for part in stratified_folds(y)]
    grid = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": KS}, cv=splits, refit=False, n_jobs=jobs
    )
    scores = grid.fit(X, y).cv_results_
    return np.transpose([scores[f"split{fold}_test_score"] for fold in range(len(splits))])


SEARCHES = {
    "course_lib": course_lib_search,
    "faiss": faiss_search,
    "PyTorch": torch_search,
    "scikit-learn": scikit_learn_search,
}
VALIDATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "course_lib": partial(cross_validate_k, ks=KS),
    "GridSearchCV": partial(grid_search, jobs=1),
    "GridSearchCV(n_jobs=-1)": partial(grid_search, jobs=-1),
}


def examples(source: str, train: int, test: int) -> tuple[Array, Array, Array]:
    """Queries, training images and their labels. `source` is one of CROPS, or is for `load`."""
    if source in CROPS:
        return *CROPS[source].cut(train, test), np.zeros(train, int)
    data = load(source)
    return data.X_test[:test], data.X_train[:train], data.y_train[:train]


def run(library: str, source: str, job: str, train: int, test: int) -> tuple[float, Array]:
    """The time and the answer for a `job`: "l1", "l2" or "folds"."""
    X, X_train, y = examples(source, train, test)
    if library != "course_lib":
        X, X_train = (images.reshape(len(images), -1).astype(np.float32) for images in (X, X_train))
    if job == "folds":
        work, arguments = VALIDATIONS[library], (X_train, y)
    else:
        work, arguments = partial(SEARCHES[library], metric=job), (X, X_train)
    work(arguments[0][:200], arguments[1][:200])  # imports and thread pools are not timed
    seconds, answer = best_time(lambda: work(*arguments), repeats=1)
    if seconds < REPEAT_BELOW:
        seconds = min(seconds, best_time(lambda: work(*arguments), repeats=2)[0])
    return seconds, answer


if __name__ == "__main__":
    seconds, answer = run(*json.loads(sys.argv[1]))
    print(json.dumps([seconds, answer.tolist()]))
