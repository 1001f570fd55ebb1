"""The centring and scaling that lets one step size suit any data (chapter 5)."""

import numpy as np

from course_lib._support.validation import Array
from course_lib.images import feature_statistics, standardize


def input_scaling(X: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Return the D means and D divisors that centre `X` and give it a widest variance of 1.

    `X` is N x D, and `shape` is that of one example before it was flattened. Pixels (images, or
    uint8 rows) share one divisor; other features are first standardized one by one.
    """
    rng = np.random.default_rng(0)
    # A thousand examples estimate the scale well enough, in a fraction of the time.
    sample = X[rng.permutation(len(X))[:1024]]
    if len(shape) > 1 or X.dtype == np.uint8:
        mean = np.asarray(sample.mean(axis=0, dtype=np.float64), np.result_type(X, np.float32))
        std = np.full_like(mean, float(sample.max()) - float(sample.min()) or 1)
    else:
        mean, std = feature_statistics(X)
    sample = standardize(sample, mean, std)
    direction = np.asarray(rng.standard_normal(X.shape[1]), sample.dtype)
    for _ in range(6):  # power iteration: each round turns further towards the widest direction
        direction = (sample @ direction) @ sample
        direction /= np.linalg.norm(direction) or 1
    return mean, std * (float(np.std(sample @ direction)) or 1)
