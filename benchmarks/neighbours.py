"""Time exact kNN and cross-validation beside faiss, PyTorch and scikit-learn.

    pip install --editable '.[benchmarks]'
    python benchmarks/neighbours.py CIFAR10 FASHION_MNIST
    python benchmarks/neighbours.py    # crops of photographs, beside faiss

Each argument is a name or path for `load`. Every library, ours included, runs on whichever
OpenBLAS kernel a short trial shows to be its quickest.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from neighbour_contenders import SEARCHES, VALIDATIONS, K, course_lib_search, examples
from neighbour_crops import CROPS
from timing import duration, hardware, peak_megabytes, print_table

from course_lib import load, plain_neighbours
from course_lib._support.validation import Array

KERNELS = ("automatic", "Haswell", "SkylakeX")
CHECKED_QUERIES = 10


def contend(kernel: str, *job: object) -> tuple[float, Array]:
    """Run `neighbour_contenders.run(*job)` on a kernel."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    if kernel != "automatic":
        environment["OPENBLAS_CORETYPE"] = kernel
    script = Path(__file__).with_name("neighbour_contenders.py")
    command = [sys.executable, str(script), json.dumps(job)]
    seconds, answer = json.loads(subprocess.check_output(command, env=environment))
    return seconds, np.array(answer)


@cache
def best_kernel(library: str) -> str:
    times = {}
    for kernel in KERNELS:
        with suppress(subprocess.CalledProcessError):  # this processor cannot run that kernel
            times[kernel] = contend(kernel, library, "sample", "l2", 6000, 1000)[0]
    if not times:
        sys.exit(f"{library} does not run. Install faiss-cpu, torch and scikit-learn.")
    return min(times, key=times.__getitem__)


def compare(title: str, source: str, job: str, train: int, test: int, target: int) -> list[str]:
    results, contenders = {}, ("course_lib", "faiss") if source in CROPS else SEARCHES
    for library in VALIDATIONS if job == "folds" else contenders:
        kernel = best_kernel(library if library in SEARCHES else "scikit-learn")
        results[library] = contend(kernel, library, source, job, train, test)
    seconds, answer = results.pop("course_lib")
    peers = sorted(results, key=lambda library: results[library][0])
    peer_seconds, peer_answer = results[peers[0]]
    if job != "folds":
        X, X_train, _ = examples(source, train, test)
        some = slice(0, test, test // CHECKED_QUERIES)
        if (plain_neighbours(X[some].astype(float), X_train, K, job)[1] != answer[some]).any():
            sys.exit(f"{title}: the neighbours differ from those of the plain version.")
    return [
        title,
        duration(seconds),
        ", ".join(f"{peer} {duration(results[peer][0])}" for peer in peers),
        f"{peer_seconds / seconds:.1f}x",
        f"{target}x",
        f"{np.isclose(answer, peer_answer, rtol=1e-9).mean():.2%}",
    ]


def rows(cifar10: str, fashion: str) -> Iterator[list[str]]:
    yield compare("10-NN, L2, CIFAR-10, 50,000 x 10,000", cifar10, "l2", 50_000, 10_000, 5)
    yield compare("10-NN, L2, Fashion-MNIST, 60,000 x 10,000", fashion, "l2", 60_000, 10_000, 2)
    yield compare("10-NN, L1, CIFAR-10, 50,000 x 500", cifar10, "l1", 50_000, 500, 2)
    yield compare("10-NN, L1, Fashion-MNIST, 60,000 x 500", fashion, "l1", 60_000, 500, 2)
    yield compare("5 folds x 10 values of k, 5,000 CIFAR-10 images", cifar10, "folds", 5000, 1, 20)


def crop_rows() -> Iterator[list[str]]:
    for name, crops in CROPS.items():
        for train in crops.training_sizes:
            yield compare(f"10-NN, L2, {name}, {train:,} x 3,000", name, "l2", train, 3000, 3)


def extra_megabytes(source: str, metric: str, queries: int) -> float:
    data = load(source)
    return peak_megabytes(lambda: course_lib_search(data.X_test[:queries], data.X_train, metric))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cifar10", nargs="?")
    parser.add_argument("fashion_mnist", nargs="?")
    sources = parser.parse_args()
    if sources.cifar10 and not sources.fashion_mnist:
        parser.error("give both data sets, or neither")
    header = ["Work", "course_lib", "Peers", "Speed-up", "Target", "Same as the fastest peer"]
    if sources.cifar10:
        print_table(header, rows(sources.cifar10, sources.fashion_mnist))
        l2, l1 = (extra_megabytes(sources.cifar10, *job) for job in (("l2", 10_000), ("l1", 500)))
        print(f"\nPeak extra memory on CIFAR-10: {l2:.0f} MB (L2), {l1:.0f} MB (L1)")
    else:
        print_table(header, crop_rows())
    libraries = SEARCHES if sources.cifar10 else ("course_lib", "faiss")
    print("\nKernels:", ", ".join(f"{library} {best_kernel(library)}" for library in libraries))
    print(hardware())


if __name__ == "__main__":
    main()
