import numpy as np
import pytest
from numpy.testing import assert_allclose

import course_lib as cl
from course_lib._fast.batch_objective import batch_objective


@pytest.mark.parametrize(
    ("from_scores", "plain"),
    [(cl.hinge_from_scores, cl.hinge_loss), (cl.softmax_from_scores, cl.softmax_loss)],
)
@pytest.mark.parametrize(("n", "D"), [(1, 1), (64, 784), (256, 3072), (255, 3001), (1, 2**19)])
def test_tiles_and_threads_give_the_plain_loss_and_gradient(from_scores, plain, n, D):
    rng = np.random.default_rng(0)
    X, mean = rng.integers(256, size=(n + 3, D), dtype=np.uint8), rng.uniform(0, 255, D)
    weights = rng.normal(0, D**-0.5, (4, D + 1))
    indices, labels = rng.permutation(len(X))[:n], rng.integers(4, size=n)
    with batch_objective(from_scores, X, mean, 60.0, reg=0.1) as objective:
        loss, gradient = objective(weights, indices, labels)

    data_loss, dweights = plain(weights, cl.add_bias_column((X[indices] - mean) / 60), labels)
    dweights[:, :-1] += 0.2 * weights[:, :-1]
    assert loss == pytest.approx(data_loss + 0.1 * np.sum(weights[:, :-1] ** 2), rel=1e-10)
    assert_allclose(gradient, dweights, atol=1e-10)
