"""The slips that beginners make: each gets a message to act on, or is no slip at all."""

import warnings

import numpy as np
import pytest

import course_lib as cl
from course_lib import nuisances

IMAGES = np.random.default_rng(0).integers(256, size=(30, 8, 10, 3), dtype=np.uint8)
LABELS = np.arange(30) % 3
ROWS = IMAGES.reshape(30, -1)
GREY = IMAGES[0, :, :, 0]
W = np.zeros((3, 240))
IMAGES.flags.writeable = LABELS.flags.writeable = False
DATA = cl.Dataset(IMAGES, LABELS, IMAGES, LABELS, list("abc"), "noise")

SLIPS = [
    (lambda: cl.majority_vote([1, 1, 2]), r"Use \[labels\] for one query"),
    (lambda: cl.KNearestNeighbors().fit(DATA, LABELS), "X must be an array or a list"),
    (lambda: cl.KNearestNeighbors().fit(IMAGES, None), "y must be an array.*None"),
    (lambda: cl.KNearestNeighbors(1).fit([[1], [2]], [[0], [1, 2]]), "items of y have different"),
    (lambda: cl.hinge_loss(W, ROWS, LABELS - 1), r"0\.\.2 .* from -1 to 1"),
    (lambda: cl.hinge_loss(W, ROWS[:1], 2), r"Use \[y\] for one label"),
    (lambda: cl.accuracy([0, 1], [0.2, 0.9]), "scores or probabilities"),
    (lambda: cl.confusion_matrix(LABELS, LABELS, list("abc")), "how many there are"),
    (lambda: cl.confusion_matrix([1, 10**6], [1, 1]), "too large to hold"),
    (lambda: cl.standardize(ROWS, np.zeros(240), np.ones(3)), "mean has 240 numbers but std has 3"),
    (lambda: cl.standardize(ROWS, 0, np.ones(5)), "240 numbers per example, but 5"),
    (lambda: cl.standardize(ROWS, 0, np.inf), "std contains NaN or infinity. "),
    (lambda: cl.stratified_split(IMAGES, LABELS, "20%"), "Give a fraction"),
    (lambda: cl.stratified_split([[1], [1, 2]], [0, 1], 1), "items of X have different"),
    (lambda: cl.stratified_folds([0, 1, np.nan], 2), "y contains NaN"),
    (lambda: DATA.sample("5"), "size of a sample"),
    (lambda: cl.gradient_descent(cl.hinge_loss(W, ROWS, LABELS), W, 0.1), "without calling it"),
    (lambda: cl.random_search(1.0, W), "without calling it"),
    (lambda: cl.numerical_gradient(W, np.sum), "f must be a function"),
    (lambda: cl.check_gradient((0.0, W), W), "objective must be a function"),
    (lambda: cl.gradient_descent(lambda w: (1.0, w * np.nan), W, 0.1), "gradient contains NaN"),
    (lambda: cl.relative_error(np.ones((3, 1)), np.ones(3)), "one shape"),
    (lambda: max(cl.Node(3), cl.Node(4)), r"maximum\(a, b\)"),
    (lambda: max(0, cl.Node(4)), r"maximum\(a, b\)"),
    (lambda: nuisances.shift(GREY, (1, 2)), "right must be a number, not"),
    (lambda: nuisances.rotate(GREY, 10, fill=(255, 0, 0)), "one for each channel"),
    (lambda: nuisances.occlude(GREY, 0.5, fill=np.nan), "fill contains NaN"),
    (lambda: cl.load(IMAGES), "need no loading"),
    (lambda: cl.load_pictures(IMAGES[0], like=DATA), "need no loading"),
    (lambda: cl.load_pictures("cat.png", like=IMAGES), "like=data"),
]


@pytest.mark.parametrize(("slip", "message"), SLIPS, ids=[message for _, message in SLIPS])
def test_a_slip_is_explained(slip, message):
    with pytest.raises((ValueError, TypeError), match=message):
        slip()


@pytest.fixture(params=["knn", "linear", "network"])
def model(request):
    return {
        "knn": cl.KNearestNeighbors(1),
        "linear": cl.LinearClassifier(steps=20),
        "network": cl.TwoLayerNetwork(steps=20),
    }[request.param]


def test_channels_first_is_refused_after_training_on_channels_last(model):
    with pytest.raises(ValueError, match="same order"):
        model.fit(IMAGES, LABELS).predict(np.moveaxis(IMAGES, 3, 1))


@pytest.mark.parametrize(("train", "new"), [(IMAGES, IMAGES / 255), (IMAGES / 255, IMAGES)])
def test_pixels_on_another_scale_get_a_warning(model, train, new):
    with pytest.warns(UserWarning, match="one scale"):
        model.fit(train, LABELS).predict(new)


def test_test_labels_beyond_the_training_labels_get_a_warning(model):
    with pytest.warns(UserWarning, match="up to 3, but the training labels stopped at 2"):
        assert model.fit(IMAGES, LABELS).score(IMAGES, LABELS + 1) == 0


def test_the_same_images_in_other_forms_get_the_same_labels_and_no_warning(model):
    expected = model.fit(IMAGES, LABELS).predict(IMAGES)
    with warnings.catch_warnings(action="error"):
        for images in (ROWS, IMAGES.tolist(), IMAGES.astype(np.float32), IMAGES[..., None]):
            assert model.score(images, expected.tolist()) == 1


def test_a_classifier_prints_as_its_settings_and_leaves_global_randomness_alone(model):
    before = np.random.get_state()[1:3]  # noqa: NPY002
    assert "0x" not in repr(model.fit(IMAGES, LABELS))
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002
