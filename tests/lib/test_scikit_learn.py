"""The classifiers inside scikit-learn's tools, and with the data that its users bring."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import course_lib as cl

X, y = cl.toy.blobs(90)
NAMES = np.array(["ant", "bee", "cow"])
MODELS = [cl.KNearestNeighbors(3), cl.LinearClassifier(steps=40), cl.TwoLayerNetwork(20, steps=40)]

WORDING = "the refusal is ours, but the check looks for scikit-learn's wording"
DIFFERENCES = {
    "check_do_not_raise_errors_in_init_or_set_params": "a bad setting is refused where it is typed",
    "check_dont_overwrite_parameters": "what is learned has the book's names, such as W and b",
    "check_estimators_unfitted": "it asks for scikit-learn's own class of error",
    "check_supervised_y_2d": "a column of labels is refused, with the remedy",
    "check_complex_data": WORDING,
    "check_dtype_object": WORDING,
    "check_estimators_empty_data_messages": WORDING,
    "check_fit2d_1sample": WORDING,
    "check_fit2d_predict1d": WORDING,
    "check_n_features_in_after_fitting": WORDING,
    "check_requires_y_none": WORDING,
}


@pytest.fixture(params=MODELS, ids=lambda model: type(model).__name__)
def model(request):
    return clone(request.param)


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
def test_scikit_learns_own_checks(model):
    results = check_estimator(model, expected_failed_checks=DIFFERENCES, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 35


def test_cross_validation_scores_what_a_loop_would(model):
    folds = list(StratifiedKFold(3).split(X, y))
    expected = [np.mean(model.fit(X[a], y[a]).predict(X[b]) == y[b]) for a, b in folds]
    assert_allclose(cross_val_score(model, X, NAMES[y], cv=3), expected)


def test_a_grid_search_tunes_a_step_of_a_pipeline():
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), knn), {name: [1, 5, 60]}).fit(X, NAMES[y])
        for knn, name in [
            (cl.KNearestNeighbors(), "knearestneighbors__k"),
            (KNeighborsClassifier(), "kneighborsclassifier__n_neighbors"),
        ]
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
    assert "KNearestNeighbors" in ours._repr_html_()


@pytest.mark.parametrize(("scoring", "bar"), [("roc_auc", 0.9), ("neg_log_loss", -0.7)])
def test_scorers_that_need_more_than_labels(model, scoring, bar):
    two = y > 0  # class 0 is missing, so columns of scores are not places in `classes_`
    assert np.median(cross_val_score(model, X[two], y[two], scoring=scoring)) > bar


def test_a_bag_of_words_is_a_step_of_a_pipeline():
    data = cl.load("sample").sample(train=100, test=20)
    bag, knn = cl.BagOfWords(8, grid=2).fit(data.X_train), cl.KNearestNeighbors()
    pipeline = clone(make_pipeline(bag, knn)).fit(data.X_train, data.y_train)
    knn.fit(bag.transform(data.X_train), data.y_train)
    assert_array_equal(pipeline.predict(data.X_test), knn.predict(bag.transform(data.X_test)))


@pytest.mark.parametrize(
    "labels",
    [
        NAMES[y],
        NAMES[y].tolist(),
        pd.Series(NAMES[y]),
        pd.Series(NAMES[y], dtype="category"),
        pd.Series(y, dtype="Int64"),
        y - 1,
        y + 2020,
        y * 10**12,
        y.astype(float),
    ],
)
def test_labels_come_back_as_they_were_given(model, labels):
    numbers, classes = model.fit(X, y).predict(X), np.unique(labels)
    model = pickle.loads(pickle.dumps(model.fit(X, labels)))
    assert_array_equal(model.classes_, classes)
    assert_array_equal(model.predict(X), classes[numbers])
    assert model.score(X, labels) == np.mean(numbers == y)


def test_a_missing_class_keeps_its_row_and_is_never_predicted():
    model = cl.LinearClassifier(steps=20).fit(X[y != 1], y[y != 1])
    assert model.W.shape == (3, 2)
    model.b[1] = 1e9
    assert set(model.predict(X)) == {0, 2}


def test_names_work_in_the_metrics_and_in_cross_validation():
    true, predicted = NAMES[y], NAMES[np.sort(y)]
    assert cl.accuracy(true, predicted) == metrics.accuracy_score(true, predicted)
    expected = metrics.confusion_matrix(true, predicted)
    assert_array_equal(cl.confusion_matrix(true, predicted), expected)
    assert_array_equal(cl.cross_validate_k(X, true, [1, 4]), cl.cross_validate_k(X, y, [1, 4]))


def test_bad_labels_are_explained(model):
    for missing in (None, np.nan):
        with pytest.raises(ValueError, match="missing ones"):
            model.fit(X, [missing, *NAMES[y[1:]].tolist()])
    with pytest.raises(ValueError, match="names for both"):
        model.fit(X, NAMES[y]).score(X, y)
    with pytest.warns(UserWarning, match="'ANT' that no training example had"):
        model.score(X, np.char.upper(NAMES[y]))


def test_changing_the_training_arrays_afterwards_changes_nothing(model):
    mine, my_labels = X.copy(), y.copy()
    before = model.fit(mine, my_labels).predict(X)
    mine[:], my_labels[:] = X[::-1], 0
    assert_array_equal(model.predict(X), before)


@pytest.mark.parametrize("columns", [["rain", "heat"], [0, 1]])
def test_columns_must_be_those_of_the_training_set(model, columns):
    frame = pd.DataFrame(X, columns=columns)
    assert_array_equal(model.fit(frame, y).predict(frame), model.predict(X))
    assert model.feature_names_in_.tolist() == columns
    uses = [model.predict, model.predict_proba, lambda new: model.score(new, y)]
    uses += [getattr(model, "preprocess", lambda new: cl.plain_neighbours(new, frame, 1))]
    for use in uses:
        with pytest.raises(ValueError, match="another order"):
            use(frame[columns[::-1]])
        with pytest.raises(ValueError, match="lack"):
            use(frame.rename(columns={columns[0]: "wind"}))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_columns_of_several_types_are_numbers_and_a_sparse_matrix_is_explained(model):
    frame = pd.DataFrame({"heat": X[:, 0], "wet": X[:, 1] > 0})
    plain = np.column_stack([X[:, 0], X[:, 1] > 0])
    assert_array_equal(model.fit(frame, y).predict(frame), model.fit(plain, y).predict(plain))
    with pytest.raises(TypeError, match="toarray"):
        model.fit(sparse.csr_array(X), y)


def test_a_fit_that_fails_leaves_the_earlier_one_whole(model):
    before = model.fit(X, y).predict(X)
    with pytest.raises(ValueError, match="step_size|at most 2"):
        broken = model.set_params(step_size=-1) if hasattr(model, "step_size") else model
        broken.fit(X[:2], NAMES[:2])
    assert_array_equal(model.predict(X), before)


def test_settings_are_checked_after_a_change_and_printed():
    with pytest.raises(ValueError, match="no setting 'n_neighbors'. Choose from k, metric"):
        cl.KNearestNeighbors().set_params(n_neighbors=3)
    with pytest.raises(ValueError, match="metric must be"):
        cl.KNearestNeighbors().fit(X, y).set_params(metric="cosine").predict(X)
    with pytest.raises(ValueError, match="loss must be"):
        cl.LinearClassifier().set_params(loss="svm").fit(X, y)
    assert repr(cl.TwoLayerNetwork(seed=2)).endswith("(hidden=100, reg=1e-05, steps=1000, seed=2)")
