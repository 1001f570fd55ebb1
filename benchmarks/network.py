"""Train the two-layer network on Fashion-MNIST, side by side with scikit-learn's MLPClassifier.

Usage: python benchmarks/network.py FASHION_MNIST_PATH

The peer is handed centred float32 rows ready-made, and `course_lib` starts from uint8 images.
"""

import argparse
import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from timing import best_times, duration, hardware, print_table

from course_lib import Dataset, TwoLayerNetwork, flatten, load, standardize

EPOCHS, BATCH_SIZE = 3, 200


def rows(data: Dataset) -> Iterator[list[str]]:
    steps = EPOCHS * len(data.y_train) // BATCH_SIZE
    mean = flatten(data.X_train).mean(axis=0, dtype=np.float32)
    X, X_test = (standardize(images, mean, 255) for images in (data.X_train, data.X_test))
    ours = TwoLayerNetwork(steps=steps, batch_size=BATCH_SIZE)
    peer = MLPClassifier(
        solver="sgd",
        learning_rate_init=0.05,
        nesterovs_momentum=False,
        batch_size=BATCH_SIZE,
        max_iter=EPOCHS,
        random_state=0,
    )
    theirs, mine = best_times(
        lambda: peer.fit(X, data.y_train), lambda: ours.fit(data.X_train, data.y_train)
    )
    yield [
        f"fit, {steps} steps of {BATCH_SIZE}",
        f"{duration(theirs)} ({peer.score(X_test, data.y_test):.1%})",
        f"{duration(mine)} ({ours.score(data.X_test, data.y_test):.1%})",
        f"{theirs / mine:.1f}x",
    ]
    theirs, mine = best_times(lambda: peer.predict(X), lambda: ours.predict(data.X_train))
    yield [f"predict, {len(X):,} images", duration(theirs), duration(mine), f"{theirs / mine:.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="Fashion-MNIST, in any form that course_lib.load reads")
    data = load(parser.parse_args().data)
    warnings.simplefilter("ignore", ConvergenceWarning)  # the peer is stopped early on purpose
    print_table(["Work", "MLPClassifier", "course_lib", "Speed-up"], rows(data))
    print(f"\n{hardware()}")


if __name__ == "__main__":
    main()
