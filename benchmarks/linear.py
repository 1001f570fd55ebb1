"""Train a softmax classifier on CIFAR-10, side by side with scikit-learn and PyTorch.

Usage: python benchmarks/linear.py CIFAR10_PATH   (needs the `benchmarks` extra)
"""

import argparse
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from timing import best_time, duration, hardware, print_table

from course_lib import Dataset, LinearClassifier, flatten, load, minibatches
from course_lib._support.validation import Array

TARGET = 0.40
STEPS, BATCH_SIZE = 1000, 256

Predictor = Callable[[Array], Any]


def train_ours(data: Dataset, steps: int) -> Predictor:
    return LinearClassifier("softmax", steps=steps).fit(data.X_train, data.y_train).predict


def centred(images: Array, mean: Array) -> Array:
    """The peers' preprocessing, kept cheap: one float32 copy, changed in place."""
    X = np.subtract(flatten(images), mean, dtype=np.float32)
    X *= 1 / 255
    return X


def sample_mean(data: Dataset) -> Array:
    return flatten(data.X_train[::50]).mean(axis=0, dtype=np.float32)


def train_lbfgs(data: Dataset, iterations: int) -> Predictor:
    mean = sample_mean(data)
    model = LogisticRegression(max_iter=iterations).fit(centred(data.X_train, mean), data.y_train)
    return lambda images: model.predict(centred(images, mean))


def torch_inputs(data: Dataset) -> tuple[torch.Tensor, torch.Tensor, Array]:
    mean = sample_mean(data)
    return torch.from_numpy(centred(data.X_train, mean)), torch.tensor(data.y_train).long(), mean


def train_torch(X: torch.Tensor, y: torch.Tensor, mean: Array) -> Predictor:
    """The same SGD as ours, on data that is already centred."""
    torch.manual_seed(0)
    model = torch.nn.Linear(X.shape[1], 10)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9, weight_decay=1e-3)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.02 ** (1 / STEPS))
    for _, indices in zip(range(STEPS), minibatches(len(X), BATCH_SIZE), strict=False):
        batch = torch.from_numpy(indices)
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(X.index_select(0, batch)), y[batch]).backward()
        optimizer.step()
        schedule.step()
    return lambda images: model(torch.from_numpy(centred(images, mean))).argmax(dim=1).numpy()


def accuracy_on_test(data: Dataset, predict: Predictor) -> float:
    return float(np.mean(predict(data.X_test) == data.y_test))


def least_effort(
    data: Dataset, train: Callable[[Dataset, int], Predictor], efforts: Iterable[int]
) -> int:
    """Return the first number of iterations that reaches the target. The search is not timed."""
    for effort in efforts:
        if accuracy_on_test(data, train(data, effort)) >= TARGET:
            return effort
    raise SystemExit(f"{train.__name__} never reached {TARGET:.0%}. Is this CIFAR-10?")


def measure(data: Dataset, train: Callable[[], Predictor], what: str) -> tuple[float, str]:
    seconds, predict = best_time(train)
    return seconds, f"{duration(seconds)} ({what}, {accuracy_on_test(data, predict):.1%})"


def rows(data: Dataset) -> Iterator[list[str]]:
    def row(work: str, peer: tuple[float, str], ours: tuple[float, str]) -> list[str]:
        return [work, peer[1], ours[1], f"{peer[0] / ours[0]:.1f}x"]

    iterations = least_effort(data, train_lbfgs, range(8, 101))
    steps = least_effort(data, train_ours, range(100, 2001, 50))
    lbfgs = measure(
        data, partial(train_lbfgs, data, iterations), f"scikit-learn, {iterations} L-BFGS steps"
    )
    shortest = measure(data, partial(train_ours, data, steps), f"{steps} steps")
    yield row(f"Softmax to {TARGET:.0%} test accuracy, preprocessing included", lbfgs, shortest)

    default = measure(data, partial(train_ours, data, STEPS), f"{STEPS} steps")
    yield row("The same, with our default number of steps", lbfgs, default)

    work = f"{STEPS:,} SGD steps of {BATCH_SIZE}"
    whole = measure(data, lambda: train_torch(*torch_inputs(data)), "PyTorch")
    yield row(f"{work}, preprocessing included", whole, default)
    steps_alone = measure(data, partial(train_torch, *torch_inputs(data)), "PyTorch")
    yield row("The same, with the peer's preprocessing not counted", steps_alone, default)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="CIFAR-10, in any form that course_lib.load reads")
    data = load(parser.parse_args().data)
    warnings.simplefilter("ignore", ConvergenceWarning)  # L-BFGS is stopped early on purpose
    print_table(["Work", "Peer", "course_lib", "Speed-up"], rows(data))
    print(f"\n{hardware()}; PyTorch {torch.__version__}")


if __name__ == "__main__":
    main()
