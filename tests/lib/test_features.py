"""HOG against scikit-image, histograms against NumPy, and k-means against scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from skimage.feature import hog as skimage_hog
from sklearn.cluster import KMeans

from course_lib import (
    BagOfWords,
    LinearClassifier,
    colour_histogram,
    hog,
    hog_blocks,
    k_means,
    load,
    orientation_histograms,
    photograph,
)
from course_lib._support.validation import NotFittedError

quick = settings(max_examples=40, deadline=None, derandomize=True)


@pytest.fixture(scope="module")
def data():
    return load("sample").sample(train=1500, test=300)


def noise(*shape, top=256, seed=0):
    return np.random.default_rng(seed).integers(0, top, shape, dtype=np.uint8)


def assert_hog_agrees(images, cell=4, bins=9):
    axis = -1 if images.ndim == 4 else None
    expected = [skimage_hog(x, bins, (cell, cell), (2, 2), channel_axis=axis) for x in images]
    np.testing.assert_allclose(hog(images, cell, bins), expected, atol=1e-6)


def test_hog_agrees_with_scikit_image_on_real_images(data):
    assert_hog_agrees(data.X_train[:200])  # more than one batch
    assert_hog_agrees(photograph("cat")[None], cell=8)


@quick
@given(
    size=st.tuples(st.integers(10, 25), st.integers(10, 25)),
    channels=st.sampled_from([(), (3,)]),
    cell=st.integers(1, 5),
    bins=st.sampled_from([1, 4, 6, 8, 9, 12, 18]),
    top=st.sampled_from([1, 2, 4, 256]),  # few levels put many angles on the edge of a bin
    dtype=st.sampled_from([np.uint8, np.int64, np.float32, np.float64]),
)
def test_hog_agrees_with_scikit_image_on_any_shape(size, channels, cell, bins, top, dtype):
    assert_hog_agrees(noise(2, *size, *channels, top=top).astype(dtype), cell, bins)


def test_an_edge_votes_for_the_direction_across_it():
    image = np.zeros((1, 8, 8), np.uint8)
    image[:, :, 4:] = 200
    assert np.flatnonzero(orientation_histograms(image).sum(axis=(0, 1, 2))).tolist() == [0]
    turned = orientation_histograms(image.swapaxes(1, 2))
    assert np.flatnonzero(turned.sum(axis=(0, 1, 2))).tolist() == [4]


def test_hog_ignores_lighting(data):
    images = data.X_train[:20]
    np.testing.assert_allclose(hog(0.25 * images + 30), hog(images), atol=1e-5)


@pytest.mark.parametrize("describe", [hog, colour_histogram])
def test_working_memory_does_not_grow_with_the_number_of_images(describe):
    def working_memory(count):
        images = noise(count, 32, 32, 3)
        tracemalloc.start()
        size = describe(images).nbytes
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - size

    assert working_memory(3000) < working_memory(300) + 1e6 < 10e6


@quick
@given(levels=st.integers(1, 8), channels=st.sampled_from([1, 3]), grid=st.integers(1, 3))
def test_colour_histogram_agrees_with_numpy(levels, channels, grid):
    images = noise(3, 6, 12, channels)
    expected = [
        np.histogramdd(region.reshape(-1, channels), levels, [(0, 256)] * channels)[0].ravel()
        for image in images
        for band in np.split(image, grid)
        for region in np.split(band, grid, axis=1)
    ]
    fractions = np.reshape(expected, (3, -1)) * grid**2 / 72
    np.testing.assert_allclose(colour_histogram(images, levels, grid), fractions, atol=1e-7)


def test_regions_of_unequal_size_each_sum_to_one():
    sums = colour_histogram(noise(2, 7, 11), grid=3).reshape(2, 9, 4).sum(axis=2)
    np.testing.assert_allclose(sums, 1, atol=1e-6)


def test_k_means_agrees_with_scikit_learn_from_the_same_start():
    points = np.random.default_rng(0).normal(size=(400, 5))
    oracle = KMeans(7, init=k_means(points, 7, steps=0), n_init=1, max_iter=6, tol=0).fit(points)
    np.testing.assert_allclose(k_means(points, 7, steps=6), oracle.cluster_centers_, atol=1e-12)


def test_k_means_finds_rare_points_among_duplicates():
    points = np.array([[0.0]] * 99 + [[1.0], [5.0]])
    assert sorted(k_means(points, 3).ravel()) == [0, 1, 5]


def test_a_bag_counts_each_patch_for_its_nearest_word(data):
    bag, images = BagOfWords(12, grid=2).fit(data.X_train), data.X_test[:100]
    words = cdist(hog_blocks(images, 3).reshape(-1, 36), bag.vocabulary).argmin(1).reshape(-1, 8, 8)
    np.testing.assert_array_equal(bag.word_map(images), words)
    top_right = [np.bincount(w[:4, 4:].ravel(), minlength=12) / 16 for w in words]
    np.testing.assert_array_equal(bag.transform(images)[:, 12:24], top_right)


def test_a_bag_forgets_position_unless_it_has_a_grid(data):
    scenes = np.zeros((2, 48, 48), np.uint8)
    scenes[0, 6:18, 6:18] = scenes[1, 30:42, 30:42] = data.X_train[0, 8:20, 8:20]
    assert np.array_equal(*BagOfWords(16).fit(data.X_train).transform(scenes))
    assert not np.array_equal(*BagOfWords(16, grid=2).fit(data.X_train).transform(scenes))


def test_words_tell_the_classes_apart(data):
    bag = BagOfWords(grid=2).fit(data.X_train)
    model = LinearClassifier(steps=200).fit(bag.transform(data.X_train), data.y_train)
    assert model.score(bag.transform(data.X_test), data.y_test) > 0.68


def test_the_vocabulary_depends_on_the_seed_alone():
    images = noise(20, 16, 16, 3)
    images.flags.writeable = False
    first, again, other = (BagOfWords(5, seed=s).fit(images).vocabulary for s in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hog(noise(28, 28)), r"images\[None\]"),
        (lambda: hog(noise(32, 32, 3)), r"images\[None\]"),
        (lambda: hog(noise(5, 784)), "reshape flattened"),
        (lambda: hog(noise(0, 28, 28)), "N x H x W"),
        (lambda: hog(np.full((1, 8, 8), np.nan)), "NaN"),
        (lambda: hog(noise(1, 28, 28), cell=15), "smaller cell"),
        (lambda: hog(noise(1, 28, 28), bins=0), "bins must be"),
        (lambda: colour_histogram(noise(1, 8, 8) / 255), "scale 0 to 255"),
        (lambda: colour_histogram(noise(1, 8, 8) - 128.0), "before any centring"),
        (lambda: colour_histogram(noise(1, 8, 8, 3), levels=256), "16 or fewer"),
        (lambda: colour_histogram(noise(1, 8, 8), grid=9), "at most 8"),
        (lambda: BagOfWords().fit(np.zeros((9, 28, 28))), "fewer centres"),
        (lambda: BagOfWords(2, grid=4).fit(noise(2, 9, 9)).transform(noise(2, 9, 9)), "at most 2"),
    ],
)
def test_bad_input_gets_a_remedy(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_bag_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        BagOfWords().transform(noise(1, 28, 28))
