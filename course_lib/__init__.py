"""The course's library: image classification in vectorized NumPy.

Each module here is one idea of one chapter. As you read, pass over calls named `as_...` and
`check_...`: they only convert an argument or explain what is wrong with it. They live in
`_support`. Code tuned for speed lives in `_fast`, and gives the results of the plain code.
"""

from typing import Any

from course_lib import nuisances, toy
from course_lib._support.history import DivergenceWarning, History
from course_lib.autodiff import Node, maximum, topological_order
from course_lib.classifier import LinearClassifier
from course_lib.datasets import Dataset, load, load_pictures, photograph
from course_lib.distances import (
    distances_no_loops,
    distances_one_loop,
    distances_two_loops,
    l1_distance,
    l2_distance,
)
from course_lib.features import (
    BagOfWords,
    colour_histogram,
    hog,
    hog_blocks,
    image_gradients,
    k_means,
    orientation_histograms,
)
from course_lib.gradcheck import GradientCheck, check_gradient, numerical_gradient, relative_error
from course_lib.images import add_bias_column, feature_statistics, flatten, standardize, to_grey
from course_lib.knn import KNearestNeighbors, majority_vote, plain_neighbours
from course_lib.linear import binary_predict, binary_scores, linear_predict, linear_scores
from course_lib.losses import (
    binary_hinge_loss,
    hinge_from_scores,
    hinge_loss,
    l1_penalty,
    l2_penalty,
    log_softmax,
    softmax,
    softmax_from_scores,
    softmax_loss,
    zero_one_loss,
)
from course_lib.metrics import accuracy, confusion_matrix
from course_lib.model_selection import cross_validate_k, stratified_folds, stratified_split
from course_lib.network import Layers, TwoLayerNetwork, network_forward, network_loss, random_layers
from course_lib.optimizers import (
    gradient_descent,
    minibatches,
    random_local_search,
    random_search,
    sgd,
)

__all__ = [
    "nuisances",
    "toy",
    "Node",
    "maximum",
    "topological_order",
    "LinearClassifier",
    "GradientCheck",
    "check_gradient",
    "numerical_gradient",
    "relative_error",
    "DivergenceWarning",
    "History",
    "add_bias_column",
    "feature_statistics",
    "flatten",
    "standardize",
    "to_grey",
    "binary_predict",
    "binary_scores",
    "linear_predict",
    "linear_scores",
    "binary_hinge_loss",
    "hinge_from_scores",
    "hinge_loss",
    "log_softmax",
    "softmax",
    "softmax_from_scores",
    "softmax_loss",
    "zero_one_loss",
    "accuracy",
    "confusion_matrix",
    "gradient_descent",
    "minibatches",
    "random_local_search",
    "random_search",
    "sgd",
    "l1_penalty",
    "l2_penalty",
    "KNearestNeighbors",
    "cross_validate_k",
    "distances_no_loops",
    "distances_one_loop",
    "distances_two_loops",
    "l1_distance",
    "l2_distance",
    "majority_vote",
    "plain_neighbours",
    "Dataset",
    "load",
    "load_pictures",
    "photograph",
    "stratified_folds",
    "stratified_split",
    "BagOfWords",
    "colour_histogram",
    "hog",
    "hog_blocks",
    "image_gradients",
    "k_means",
    "orientation_histograms",
    "Layers",
    "TwoLayerNetwork",
    "network_forward",
    "network_loss",
    "random_layers",
]


def __getattr__(name: str) -> Any:
    """Fetch `explore` on first use, so that the mathematics loads without matplotlib."""
    if name == "explore":
        from course_lib.figures import explore

        return explore
    raise AttributeError(f"module 'course_lib' has no attribute {name!r}")
