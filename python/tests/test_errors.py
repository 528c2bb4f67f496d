"""Bad input is an error that names its cause."""

import numpy as np
import pandas as pd
import pytest
import vkann
from scipy import sparse
from vkann import _library

X = np.random.default_rng(0).normal(size=(30, 3))
Y = np.arange(30) % 2
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])


@pytest.mark.parametrize(
    "name, settings, cause",
    [
        ("KMeans", {"n_clusters": 31}, "31 clusters for 30 rows"),
        ("KMeans", {"n_clusters": 2.5}, 'n_clusters "2.5"'),
        ("KMeans", {"max_iter": None}, 'max_iter "None"'),
        ("KMeans", {"init": len}, r"init='k-means\+\+' or 'random'"),
        ("KMeans", {"init": X[:3]}, "3 starting centres for 8"),
        ("KMeans", {"device": 0}, 'device "0": want auto'),
        ("NearestNeighbors", {"metric": "precomputed"}, "not 'precomputed'"),
        ("NearestNeighbors", {"p": 3}, "not p=3"),
        ("NearestNeighbors", {"metric_params": {"w": [1, 2, 3]}}, "only p in metric_params"),
        ("KNeighborsClassifier", {"weights": np.exp}, "weights='uniform' or 'distance'"),
        ("KNeighborsRegressor", {"n_neighbors": 0}, "n_neighbors=0"),
        ("KernelDensity", {"kernel": "tophat"}, "kernel='gaussian'"),
        ("KernelDensity", {"bandwidth": "auto"}, "'scott' or 'silverman'"),
        ("MLPClassifier", {"solver": "lbfgs"}, "solver='adam' or 'sgd'"),
        ("MLPClassifier", {"activation": "identity"}, "not 'identity'"),
        ("MLPClassifier", {"beta_1": 0.5}, "beta_1=0.9"),
        ("MLPClassifier", {"solver": "sgd", "learning_rate": "adaptive"}, "learning_rate='constant'"),
        ("MLPClassifier", {"hidden_layer_sizes": (60_000, 60_000)}, "pass the limit"),
        ("MLPRegressor", {"loss": "poisson"}, "loss='squared_error'"),
        ("MLPRegressor", {"solver": "sgd", "learning_rate_init": 1e4}, "diverged"),
        ("SelfOrganizingMap", {"grid": 5}, 'grid "5"'),
        ("SelfOrganizingMap", {"transforms": "log"}, "log needs values above 0"),
        ("FuzzyART", {"vigilance": 2}, "vigilance 2"),
        ("ParzenClassifier", {"missing": "keep"}, "missing='keep' is for som and kmeans"),
    ],
)
def test_a_value_that_cannot_be_honoured_is_refused(name, settings, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(vkann, name)(**settings).fit(X, Y)


@pytest.mark.parametrize(
    "x, y, cause",
    [
        (np.where(X == X[4, 1], np.nan, X), Y, "row 5, feature 2 is NaN"),
        (np.ma.masked_equal(X, X[4, 1]), Y, "row 5, feature 2 is NaN"),
        (X * 1e-50, Y, "too small for float32"),
        (X * 1e20, Y, "must be within"),
        (X.astype("M8[s]"), Y, "datetime64"),
        (sparse.eye(30, 10**8, format="csr"), Y, "makes sparse data dense"),
        (FRAME.assign(b=pd.date_range("2020", periods=30)), Y, r"do not hold numbers: \['b'\]"),
        (X, Y[:-1], "X has 30, and y has 29"),
        (X, np.eye(2)[Y], "one label for each row"),
        (X, X[:, 0], "Unknown label type"),
        (X, np.array(["a", None])[Y], "row 2 of y is None"),
        (X, np.array(["1", "1.0"])[Y], 'the label "1.0"'),
        (X, np.array(["", "a"])[Y], 'the label ""'),
    ],
)
def test_bad_data_is_refused(x, y, cause):
    estimator = vkann.KNeighborsClassifier().fit(X, Y)
    with pytest.raises(ValueError, match=cause):
        estimator.fit(x, y)
    with pytest.raises(ValueError, match="not fitted"):
        estimator.predict(X)


def test_a_frame_meets_the_commands_checks():
    frame = FRAME.assign(b=FRAME.b.where(FRAME.index != 3, -9999))
    with pytest.raises(ValueError, match="row 4, column \"b\" is -9999(?s:.*)try: nodata='-9999' missing='mean'"):
        vkann.SelfOrganizingMap().fit(frame)
    som = vkann.SelfOrganizingMap(nodata=-9999, missing="keep").fit(frame)
    assert som.weights_.min() > -3
    with pytest.raises(ValueError, match=r'lacks the columns \["c"\]'):
        som.model_.predict(FRAME[["a", "b"]])
    with pytest.raises(ValueError, match='row 1, column "a": "tall" is not a number'):
        som.model_.predict(FRAME.assign(a="tall"))


def test_a_regression_is_measured_against_all_its_targets():
    with pytest.raises(ValueError, match="the data has 1 targets, and the model 3"):
        vkann.KNeighborsRegressor().fit(X, X).report(X, Y)


def test_a_changed_vote_needs_a_new_fit():
    with pytest.raises(ValueError, match="fit again"):
        vkann.KNeighborsClassifier().fit(X, Y).set_params(n_neighbors=3).predict(X)


def test_a_result_past_memory_is_refused():
    x = np.arange(10.0**6)[:, None]
    with pytest.raises(MemoryError, match="give fewer rows"):
        vkann.NearestNeighbors().fit(x).kneighbors(x, 10**6)


def test_a_bad_file_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.bin"):
        vkann.load("absent.bin")
    vkann.KMeans(2).fit(X).save("m.bin")
    (tmp_path / "cut.bin").write_bytes((tmp_path / "m.bin").read_bytes()[:-9])
    with pytest.raises(ValueError, match="cut.bin: the model is damaged"):
        vkann.load("cut.bin")


def test_a_panic_is_an_error():
    with pytest.raises(RuntimeError, match="vkann has a fault"):
        _library.call("predict", model=-1)
    assert vkann.KMeans(2).fit(X).labels_.max() == 1
