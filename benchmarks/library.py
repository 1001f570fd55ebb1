"""Time the rest of `course_lib` on small and on full-size input, beside a peer where one exists.

Usage: python benchmarks/library.py CIFAR10_PATH [--cpu] [--only WORD]

Small is 100 images and full is all N training images. Functions of one picture get a CIFAR-10
image and a 400 x 600 photograph, and the plain distances get N / 10 training images. Memory is
the peak at full size, the result included. kNN, training a linear classifier, the features and
the sliders have benchmarks of their own.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from timeit import Timer
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage, optimize, spatial, special, stats
from skimage import color, transform
from sklearn import cluster, datasets, metrics, model_selection, neural_network, preprocessing
from sklearn._loss import HalfMultinomialLoss
from sklearn.linear_model import LogisticRegression
from sklearn.linear_model._linear_loss import LinearModelLoss
from timing import duration, hardware, peak_megabytes, print_table

import course_lib as cl
from course_lib import nuisances, toy
from course_lib._support.validation import Array

SMALL = 100
K = 10


class Case(NamedTuple):
    name: str
    ours: Callable[[], object]
    peer_name: str = ""
    peer: Callable[[], object] | None = None


class Inputs:
    """`count` images, in each form that a function asks for."""

    def __init__(self, data: cl.Dataset, count: int) -> None:
        rng = np.random.default_rng(0)
        self.count, self.images, self.y = count, data.X_train[:count], data.y_train[:count]
        self.rows = cl.flatten(self.images)
        self.mean, self.std = cl.feature_statistics(self.rows)
        self.X = cl.standardize(self.rows, self.mean, self.std)
        self.W = rng.normal(0, 0.01, (K, self.X.shape[1])).astype(np.float32)
        self.scores = self.X @ self.W.T
        self.predicted = self.scores.argmax(axis=1)
        self.picture = self.images[0] if count == SMALL else cl.photograph("coffee")


def preparing(a: Inputs) -> Iterator[Case]:
    scaler = preprocessing.StandardScaler
    fitted = scaler().fit(a.rows[:SMALL])
    yield Case(
        "to_grey", lambda: cl.to_grey(a.images), "rgb2gray", lambda: color.rgb2gray(a.images)
    )
    yield Case("flatten", lambda: cl.flatten(a.images))
    yield Case(
        "feature_statistics",
        lambda: cl.feature_statistics(a.rows),
        "StandardScaler.fit",
        lambda: scaler().fit(a.X),
    )
    yield Case(
        "standardize",
        lambda: cl.standardize(a.rows, a.mean, a.std),
        "StandardScaler.transform",
        lambda: fitted.transform(a.rows.astype(np.float32), copy=False),
    )
    yield Case(
        "add_bias_column",
        lambda: cl.add_bias_column(a.X),
        "add_dummy_feature",
        lambda: preprocessing.add_dummy_feature(a.X),
    )
    yield Case(
        "stratified_split",
        lambda: cl.stratified_split(a.images, a.y),
        "train_test_split",
        lambda: model_selection.train_test_split(a.images, a.y, test_size=0.2, stratify=a.y),
    )
    yield Case(
        "stratified_folds",
        lambda: cl.stratified_folds(a.y),
        "StratifiedKFold",
        lambda: list(model_selection.StratifiedKFold(shuffle=True).split(a.y, a.y)),
    )
    yield Case(
        "toy.moons",
        lambda: toy.moons(a.count),
        "make_moons",
        lambda: datasets.make_moons(a.count, noise=0.15),
    )
    yield Case(
        "toy.blobs", lambda: toy.blobs(a.count), "make_blobs", lambda: datasets.make_blobs(a.count)
    )
    yield Case(
        "toy.rings",
        lambda: toy.rings(a.count),
        "make_circles",
        lambda: datasets.make_circles(a.count, noise=0.08),
    )
    for make in (toy.xor, toy.spiral):
        yield Case(f"toy.{make.__name__}", partial(make, a.count))


def changing_one_picture(a: Inputs) -> Iterator[Case]:
    x, zoom = a.picture, transform.AffineTransform(scale=1 / 1.3)
    yield Case(
        "shift",
        lambda: nuisances.shift(x, 2.5, 1.5),
        "ndimage.shift",
        lambda: ndimage.shift(x, (1.5, 2.5, 0), order=1),
    )
    yield Case(
        "rotate",
        lambda: nuisances.rotate(x, 20),
        "transform.rotate",
        lambda: transform.rotate(x, 20),
    )
    yield Case(
        "scale", lambda: nuisances.scale(x, 1.3), "transform.warp", lambda: transform.warp(x, zoom)
    )
    yield Case("deform", lambda: nuisances.deform(x, 0.05))
    yield Case("clutter", lambda: nuisances.clutter(x, 10))
    yield Case("occlude", lambda: nuisances.occlude(x, 0.3))
    yield Case("lighting", lambda: nuisances.lighting(x, 0.5, 10))
    other, distance = x[::-1], spatial.distance
    for ours, peer in ((cl.l1_distance, distance.cityblock), (cl.l2_distance, distance.euclidean)):
        theirs = partial(lambda f: f(x.astype(float).ravel(), other.astype(float).ravel()), peer)
        yield Case(ours.__name__, partial(ours, x, other), peer.__name__, theirs)


def plain_distances(a: Inputs) -> Iterator[Case]:
    train = a.X[: max(SMALL, a.count // 10)]
    few, many = a.X[:5], a.X[: len(train) // 10]
    cdist = partial(spatial.distance.cdist, few, train)
    for ours in (cl.distances_two_loops, cl.distances_one_loop):
        yield Case(f"{ours.__name__}, 5 queries", partial(ours, few, train), "cdist", cdist)
    yield Case(
        "plain_neighbours, 5 queries",
        lambda: cl.plain_neighbours(few, train, 10),
        "cdist, argsort",
        lambda: cdist().argsort(kind="stable"),
    )
    yield Case(
        "distances_no_loops, N / 10 queries",
        lambda: cl.distances_no_loops(many, train),
        "euclidean_distances",
        lambda: metrics.euclidean_distances(many, train),
    )


def scoring(a: Inputs) -> Iterator[Case]:
    signs, votes = np.where(a.y < 5, 1, -1), a.scores.argsort(axis=1) // 3
    model = LogisticRegression()
    model.coef_, model.intercept_, model.classes_ = a.W, np.zeros(K, np.float32), np.arange(K)
    objective = LinearModelLoss(HalfMultinomialLoss(n_classes=K), fit_intercept=False)
    labels = a.y.astype(np.float32)
    trained = cl.LinearClassifier(steps=1).fit(a.images, a.y)
    yield Case(
        "linear_scores",
        lambda: cl.linear_scores(a.W, a.X),
        "decision_function",
        lambda: model.decision_function(a.X),
    )
    yield Case(
        "linear_predict, uint8",
        lambda: cl.linear_predict(a.W, a.rows),
        "predict",
        lambda: model.predict(a.rows),
    )
    yield Case(
        "LinearClassifier.predict, uint8",
        lambda: trained.predict(a.images),
        "predict, not centring",
        lambda: model.predict(a.rows),
    )
    yield Case("binary_scores", lambda: cl.binary_scores(a.W[0], a.X))
    yield Case("binary_predict", lambda: cl.binary_predict(a.W[0], a.X))
    yield Case("binary_hinge_loss", lambda: cl.binary_hinge_loss(a.W[0], a.X, signs))
    yield Case("hinge_loss", lambda: cl.hinge_loss(a.W, a.X, a.y))
    yield Case(
        "softmax_loss",
        lambda: cl.softmax_loss(a.W, a.X, a.y),
        "LinearModelLoss, unchecked",
        lambda: objective.loss_gradient(a.W, a.X, labels),
    )
    yield Case("softmax_loss, uint8", lambda: cl.softmax_loss(a.W, a.rows, a.y))
    for ours, peer in ((cl.softmax, special.softmax), (cl.log_softmax, special.log_softmax)):
        name = ours.__name__
        yield Case(name, partial(ours, a.scores), f"special.{name}", partial(peer, a.scores, 1))
    yield Case(
        "softmax_from_scores",
        lambda: cl.softmax_from_scores(a.scores, a.y),
        "log_loss, no gradient",
        lambda: metrics.log_loss(a.y, special.softmax(a.scores, 1)),
    )
    yield Case("hinge_from_scores", lambda: cl.hinge_from_scores(a.scores, a.y))
    yield Case(
        "zero_one_loss",
        lambda: cl.zero_one_loss(a.scores, a.y),
        "zero_one_loss",
        lambda: metrics.zero_one_loss(a.y, a.scores.argmax(axis=1)),
    )
    for penalty in (cl.l1_penalty, cl.l2_penalty):
        yield Case(f"{penalty.__name__}, N x 10 weights", partial(penalty, a.scores))
    yield Case(
        "majority_vote", lambda: cl.majority_vote(votes), "stats.mode", lambda: stats.mode(votes, 1)
    )
    yield Case(
        "accuracy",
        lambda: cl.accuracy(a.y, a.predicted),
        "accuracy_score",
        lambda: metrics.accuracy_score(a.y, a.predicted),
    )
    yield Case(
        "confusion_matrix",
        lambda: cl.confusion_matrix(a.y, a.predicted),
        "confusion_matrix",
        lambda: metrics.confusion_matrix(a.y, a.predicted),
    )


def optimizing(a: Inputs) -> Iterator[Case]:
    objective = partial(cl.softmax_loss, X=a.X, y=a.y)
    point = np.linspace(-1, 1, max(SMALL, a.count // 10))

    def loss(W: Array) -> float:
        return cl.zero_one_loss(a.X @ W.T, a.y)

    def bowl(x: Array) -> float:
        return float(x @ x)

    def through_the_graph() -> None:
        scores = a.X @ cl.Node(a.W).T
        cl.maximum(scores.exp().sum(axis=1).log(), 0).mean().backward()

    def chain() -> None:
        node = cl.Node(1.0)
        for _ in range(len(point)):
            node = node + 1
        node.backward()

    for search in (cl.random_search, cl.random_local_search):
        yield Case(f"{search.__name__}, 2 steps", partial(search, loss, a.W, steps=2))
    yield Case("gradient_descent, 1 step", lambda: cl.gradient_descent(objective, a.W, 1e-3, 1))
    yield Case("sgd, 50 steps", lambda: cl.sgd(cl.softmax_loss, a.W, a.X, a.y, 1e-3, 50))
    yield Case("minibatches, 1,000", lambda: list(islice(cl.minibatches(a.count, 64), 1000)))
    yield Case(
        "numerical_gradient, forward, 100 or N / 10 entries",
        lambda: cl.numerical_gradient(bowl, point, centred=False),
        "approx_fprime",
        lambda: optimize.approx_fprime(point, bowl),
    )
    yield Case(
        "check_gradient, 20 of those entries",
        lambda: cl.check_gradient(lambda x: (bowl(x), 2 * x), point, samples=20),
    )
    yield Case("relative_error", lambda: cl.relative_error(a.scores, a.scores[::-1]))
    yield Case("Node, a linear classifier's loss and backward", through_the_graph)
    yield Case("Node, a chain of 100 or N / 10 gates and backward", chain)


def learning_features(a: Inputs) -> Iterator[Case]:
    layers = cl.random_layers(a.X.shape[1], 100, K)
    points = a.X[:, :36].astype(np.float64)
    peer = neural_network.MLPClassifier(solver="sgd", batch_size=SMALL, max_iter=1)
    ours = cl.TwoLayerNetwork(steps=a.count // SMALL, batch_size=SMALL)
    trained = cl.TwoLayerNetwork(steps=1).fit(a.images, a.y)
    trained_peer = neural_network.MLPClassifier(max_iter=1).fit(a.X[:SMALL], a.y[:SMALL])
    yield Case(
        "k_means, 64 centres of 36 features",
        lambda: cl.k_means(points, 64),
        "KMeans",
        lambda: cluster.KMeans(64, init="random", n_init=1, max_iter=10, tol=0).fit(points),
    )
    yield Case("network_loss", lambda: cl.network_loss(layers, a.X, a.y))
    yield Case(
        "TwoLayerNetwork.fit, 1 epoch",
        lambda: ours.fit(a.images, a.y),
        "MLPClassifier, not centring",
        lambda: peer.fit(a.X, a.y),
    )
    yield Case(
        "TwoLayerNetwork.predict",
        lambda: trained.predict(a.images),
        "MLPClassifier, not centring",
        lambda: trained_peer.predict(a.X),
    )


def seconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    """The best of about a fifth of a second's worth of runs, and never fewer than two."""
    timer = Timer(work, timer=clock)
    first = timer.timeit(1)
    return min(first, *timer.repeat(int(np.clip(0.2 / (first + 1e-6), 1, 50)), 1))


def compared(case: Case, clock: Callable[[], float]) -> list[str]:
    ours = seconds(case.ours, clock)
    return [duration(ours), f"{seconds(case.peer, clock) / ours:.1f}x" if case.peer else ""]


def rows(source: str, only: str, clock: Callable[[], float]) -> Iterator[list[Any]]:
    data = cl.load(source)
    small, full = Inputs(data, SMALL), Inputs(data, len(data.y_train))
    loading = (
        Case("load: the embedded sample; CIFAR-10 again", lambda: cl.load("sample")),
        Case("", lambda: cl.load(source)),
    )
    sampling = (
        Case("Dataset.sample: 100; N / 2", lambda: data.sample(SMALL, SMALL)),
        Case("", lambda: data.sample(full.count // 2)),
    )
    groups = (
        preparing,
        changing_one_picture,
        plain_distances,
        scoring,
        optimizing,
        learning_features,
    )
    pairs = [pair for group in groups for pair in zip(group(small), group(full), strict=True)]
    for few, many in [loading, sampling, *pairs]:
        if only in few.name:
            memory = [f"{peak_megabytes(f):.0f}" if f else "" for f in (many.ours, many.peer)]
            yield [few.name, few.peer_name, *compared(few, clock), *compared(many, clock), *memory]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cifar10")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    parser.add_argument("--only", default="", help="time only the rows with this in their name")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # runs this short do not converge, and say so
    clock = time.process_time if options.cpu else time.perf_counter
    header = ["Function", "Peer", "Small", "Speed-up", "Full", "Speed-up", "MB", "Peer's MB"]
    print_table(header, rows(options.cifar10, options.only, clock))
    print(f"\n{hardware()}")


if __name__ == "__main__":
    main()
