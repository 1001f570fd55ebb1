"""A bag of visual words: an image as a tally of the kinds of patch in it (chapter 7)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.clustering import distinct_rows, fast_k_means_steps
from course_lib._support.estimator import Estimator
from course_lib._support.image_arguments import as_images, check_grid
from course_lib._support.validation import Array, as_floats, as_matrix, check_count, check_fitted
from course_lib.features.counting import in_batches, region_histograms
from course_lib.features.oriented_gradients import count_cells, hog_blocks

PATCHES_PER_WORD = 200  # how many patches the vocabulary is learned from


def k_means(points: ArrayLike, count: int, steps: int = 10, seed: int = 0) -> Array:
    """Find `count` centres such that each of N x D `points` lies near one (chapter 7).

    The centres start at distinct random points. Each step gives every point to its nearest
    centre, then moves every centre to the mean of its points. The result is `count` x D.
    """
    points = as_floats(as_matrix(points, "points", finite=False), "points")
    check_count(count, "count")
    check_count(steps, "steps", minimum=0)
    distinct = distinct_rows(points)  # the indices of the points, with repeats left out
    if count > len(distinct):
        raise ValueError(
            f"Cannot find {count} centres among {len(distinct)} different points. "
            "Ask for fewer centres (or words), or give more data."
        )
    centres = points[np.random.default_rng(seed).choice(distinct, count, replace=False)]
    return fast_k_means_steps(points, centres, steps)  # `k_means_step`, repeated


def k_means_step(points: Array, centres: Array) -> Array:
    """Give every point to its nearest centre, and return the mean of each centre's points."""
    owner = nearest_centre(points, centres)
    moved = centres.copy()
    for centre in np.unique(owner):  # a centre with no points stays where it is
        moved[centre] = points[owner == centre].mean(axis=0)
    return moved


def nearest_centre(points: Array, centres: Array) -> Array:
    """Return the index of the centre nearest to each row of `points`, by L2 distance."""
    # |p - c|^2 = |p|^2 - 2 p.c + |c|^2, and |p|^2 is the same for every centre.
    return np.argmin(np.sum(centres**2, axis=1) - 2 * (points @ centres.T), axis=1)


class BagOfWords(Estimator):
    """Describe an image by how often each of `words` typical patches occurs in it (chapter 7).

    A patch is a block of 2 x 2 cells of `cell` pixels, described as in `hog_blocks`. `fit`
    clusters patches into a `vocabulary`, one word a row, and needs no labels. With `grid=1`
    positions are forgotten; with more, each of `grid` x `grid` regions has its own tally.
    """

    vocabulary: Array
    _learned = "vocabulary"
    _always_shown = ("words", "cell", "grid")

    def __init__(self, words: int = 64, *, cell: int = 3, grid: int = 1, seed: int = 0) -> None:
        self.words, self.cell, self.grid, self.seed = words, cell, grid, seed
        self._check_settings()

    def fit(self, images: ArrayLike, y: object = None) -> Self:
        """Learn the vocabulary from the patches of a random sample of N training images.

        Labels `y` are not used. A scikit-learn `Pipeline` passes them all the same.
        """
        self._check_settings()
        images = as_images(images)
        rows, columns = count_cells(images.shape[1:3], self.cell)
        rng, wanted = np.random.default_rng(self.seed), PATCHES_PER_WORD * self.words
        patches_per_image = (rows - 1) * (columns - 1)
        enough = 1 + 4 * wanted // patches_per_image  # images, to pick one patch in four from
        blocks = hog_blocks(images[rng.permutation(len(images))[:enough]], self.cell)
        patches = rng.permutation(blocks.reshape(-1, blocks.shape[-1]))[:wanted]
        # In float64, rounding almost never decides which centre is nearest.
        self.vocabulary = k_means(patches.astype(np.float64), self.words, seed=self.seed)
        return self

    def word_map(self, images: ArrayLike) -> Array:
        """Return the nearest word to each patch of N images: N x rows x columns integers."""
        check_fitted(self, "vocabulary")

        def describe(batch: Array) -> Array:
            blocks = hog_blocks(batch, self.cell)
            patches = blocks.reshape(-1, blocks.shape[-1])
            return nearest_centre(patches, self.vocabulary).reshape(blocks.shape[:-1])

        return in_batches(describe, as_images(images))

    def transform(self, images: ArrayLike) -> Array:
        """Return each word's share of the patches in each region: N x (grid * grid * words)."""

        def describe(batch: Array) -> Array:
            words = self.word_map(batch)
            check_grid(self.grid, words.shape[1:])
            shares = region_histograms(words, len(self.vocabulary), self.grid, self.grid)
            return shares.reshape(len(batch), -1)

        return in_batches(describe, as_images(images))

    def fit_transform(self, images: ArrayLike, y: object = None) -> Array:
        """Learn the vocabulary from N images, and describe those same images with it."""
        return self.fit(images).transform(images)

    def _check_settings(self) -> None:
        check_count(self.words, "words")
