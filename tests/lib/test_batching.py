"""Large arrays are worked through in blocks: the same results, with no large temporary copy."""

import numpy as np
import pytest
from scipy import ndimage

import course_lib as cl
from course_lib._support.batching import BLOCK_SIZE, by_blocks
from course_lib.checks import observe


@pytest.mark.parametrize("shape", [(3, 2), (1, BLOCK_SIZE + 1), (2, 2 * BLOCK_SIZE), (1001, 700)])
def test_blocks_give_what_the_whole_would(shape):
    X = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    np.testing.assert_array_equal(by_blocks(lambda rows: rows.sum(axis=1), X), X.sum(axis=1))


@pytest.mark.parametrize("order", "CF")
def test_a_nan_in_the_last_block_is_found_without_a_mask_of_the_whole(order):
    X = np.ones((2000, 2000), np.float32, order)
    assert observe(cl.flatten, X, measure_memory=True).peak_bytes < X.size / 4
    X[-1, -2] = np.nan
    with pytest.raises(ValueError, match=r"first at index \(1999, 1998\)"):
        cl.flatten(X)


def test_grey_conversion_needs_little_more_than_its_result():
    images = np.random.default_rng(0).integers(256, size=(2000, 32, 32, 3), dtype=np.uint8)
    seen = observe(cl.to_grey, images, measure_memory=True)
    assert seen.peak_bytes < 1.5 * seen.result.nbytes
    np.testing.assert_allclose(seen.result[-1], images[-1] @ [0.299, 0.587, 0.114], rtol=1e-6)


def test_a_photograph_of_many_strips_is_turned_as_scipy_turns_it():
    photograph = cl.photograph("cat") / 255
    expected = ndimage.rotate(photograph, 20, reshape=False, order=1, mode="grid-constant")
    np.testing.assert_allclose(cl.nuisances.rotate(photograph, 20), expected, atol=1e-9)
