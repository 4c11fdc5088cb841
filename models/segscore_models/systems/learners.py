"""Regression learners for standardised features and labels. A fitted model is a few arrays.

svr, linear-svr
    Support vector regression, with an RBF or a linear kernel.
rvm
    A relevance vector machine, with `RVM_CANDIDATES` of the rows as candidates.
xgboost
    A learning rate of 0.05, and 60 to 200 trees of depth 3 or 5.
xgboost-1000
    1,000 trees of depth 3: Yuan's thesis fixes that count. They memorise each source's mean label,
    which helps only on further translations of the training sources.
spreading
    Label spreading over ten classes of equal size, through the unlabelled rows too. It takes at
    most `MAX_SPREADING_ROWS` rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from segscore.errors import InputError
from segscore_models.features.ngrams import Arrays

Matrix = NDArray[np.float64]
# Takes the features, the labels, the features of the unlabelled rows, and a seed.
FitFunction = Callable[[Matrix, Matrix, Matrix, int], Arrays]

RVM_CANDIDATES = 300
# Label spreading allocates a dense matrix of rows by rows.
MAX_SPREADING_ROWS = 10_000
_SPREADING_CLASSES = 10
_BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Learner:
    # One for each choice of hyper-parameters. Feature selection uses the first.
    grid: Sequence[FitFunction]
    predict: Callable[[Arrays, Matrix], Matrix]


def _compute_distances(x: Matrix, centres: Matrix) -> Matrix:
    """Return mean squared differences, so that one kernel width suits any feature count."""
    squares = np.square(x).sum(axis=1)[:, None] + np.square(centres).sum(axis=1)
    distances: Matrix = (squares - 2 * x @ centres.T) / x.shape[1]
    return distances


def _pack_kernel_model(centres: Matrix, weights: Matrix, gamma: float, bias: float = 0) -> Arrays:
    return {"centres": centres, "weights": weights, "gamma_bias": np.array([gamma, bias])}


def _predict_kernel(fitted: Arrays, x: Matrix, *, averaged: bool = False) -> Matrix:
    (gamma, bias), blocks = fitted["gamma_bias"], []
    for first in range(0, len(x), _BLOCK_ROWS):
        distances = _compute_distances(x[first : first + _BLOCK_ROWS], fitted["centres"])
        if averaged:
            distances -= distances.min(axis=1, keepdims=True)
        similarities = np.exp(-gamma * distances)
        blocks.append(
            similarities @ fitted["weights"] / (similarities.sum(axis=1) if averaged else 1)
        )
    predicted: Matrix = np.concatenate(blocks) + bias
    return predicted


def _fit_svr(gamma: float, cost: float, x: Matrix, y: Matrix, _: Matrix, seed: int) -> Arrays:
    from sklearn.svm import SVR

    # libsvm's own kernel is several times slower than a matrix product, but needs less memory.
    if len(x) <= 5000:
        model = SVR(kernel="precomputed", C=cost).fit(np.exp(-gamma * _compute_distances(x, x)), y)
    else:
        model = SVR(gamma=gamma / x.shape[1], C=cost).fit(x, y)
    return _pack_kernel_model(x[model.support_], model.dual_coef_[0], gamma, model.intercept_[0])


def _fit_linear_svr(cost: float, x: Matrix, y: Matrix, _: Matrix, seed: int) -> Arrays:
    from sklearn.svm import LinearSVR

    model = LinearSVR(C=cost, epsilon=0.1, tol=0.01, max_iter=20_000, random_state=seed).fit(x, y)
    return {"weights": model.coef_, "bias": model.intercept_}


def _fit_rvm(gamma: float, x: Matrix, y: Matrix, _: Matrix, seed: int) -> Arrays:
    """A relevance vector machine is automatic relevance determination over kernel columns."""
    from sklearn.linear_model import ARDRegression

    centres = x[np.random.default_rng(seed).permutation(len(x))[:RVM_CANDIDATES]]
    model = ARDRegression(max_iter=50, threshold_lambda=1e3)
    model.fit(np.exp(-gamma * _compute_distances(x, centres)), y)
    relevant = model.coef_ != 0
    return _pack_kernel_model(centres[relevant], model.coef_[relevant], gamma, model.intercept_)


def _fit_label_spreading(
    gamma: float, x: Matrix, y: Matrix, unlabelled: Matrix, seed: int
) -> Arrays:
    """Fit label spreading on quantile classes of `y`, each represented by its mean."""
    from sklearn.semi_supervised import LabelSpreading

    rows = np.concatenate([x, unlabelled])
    if len(rows) > MAX_SPREADING_ROWS:
        raise InputError(
            f"label spreading takes at most {MAX_SPREADING_ROWS:,} rows, not {len(rows):,}"
        )
    bounds = np.quantile(y, np.linspace(0, 1, _SPREADING_CLASSES + 1)[1:-1])
    classes = np.unique(np.digitize(y, bounds), return_inverse=True)[1]
    model = LabelSpreading(gamma=gamma / x.shape[1], alpha=0.05, max_iter=500)
    model.fit(rows, np.concatenate([classes, np.full(len(unlabelled), -1)]))
    means = np.bincount(classes, y) / np.bincount(classes)
    return _pack_kernel_model(rows, model.label_distributions_ @ means, gamma)


def _fit_xgboost(depth: int, trees: int, x: Matrix, y: Matrix, _: Matrix, seed: int) -> Arrays:
    import xgboost

    settings = {"eta": 0.05, "max_depth": depth, "min_child_weight": 5, "max_bin": 32}
    settings |= {"subsample": 0.7, "colsample_bytree": 0.5, "seed": seed}
    stored = xgboost.train(settings, xgboost.DMatrix(x, y), trees).save_raw("json")
    return {"trees": np.frombuffer(stored, np.uint8)}


def _predict_trees(fitted: Arrays, x: Matrix) -> Matrix:
    import xgboost

    trees = xgboost.Booster(model_file=bytearray(fitted["trees"].tobytes()))
    return np.asarray(trees.predict(xgboost.DMatrix(x)), float)


LEARNERS = {
    "svr": Learner(
        [partial(_fit_svr, gamma, cost) for gamma in (0.3, 0.1, 1) for cost in (0.3, 1)],
        _predict_kernel,
    ),
    "linear-svr": Learner(
        [partial(_fit_linear_svr, cost) for cost in (0.01, 0.001, 0.1)],
        lambda fitted, x: x @ fitted["weights"] + fitted["bias"],
    ),
    "rvm": Learner([partial(_fit_rvm, gamma) for gamma in (0.3, 1)], _predict_kernel),
    "spreading": Learner(
        [partial(_fit_label_spreading, gamma) for gamma in (4, 10)],
        partial(_predict_kernel, averaged=True),
    ),
    "xgboost": Learner(
        [partial(_fit_xgboost, *size) for size in ((3, 60), (3, 200), (5, 100))], _predict_trees
    ),
    "xgboost-1000": Learner([partial(_fit_xgboost, 3, 1000)], _predict_trees),
}
