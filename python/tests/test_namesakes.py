"""Changing the import changes no answer."""

import numpy as np
import pytest
import vkann
from sklearn import cluster, datasets, neighbors, neural_network, preprocessing
from sklearn.exceptions import ConvergenceWarning

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(400, 5)) * [1, 2, 3, 1, 1]
X[:, 4] = 2  # a constant, which the queries do not keep to
QUERIES, WEIGHTS = RANDOM.normal(size=(60, 5)), RANDOM.integers(4, size=400) * 2.5
LABELS, TARGETS = np.array(["b", "a", "c"])[(X[:, :3] + RANDOM.normal(size=(400, 3))).argmax(1)], np.sin(X[:, :2]) + 3
OFFSETS = np.array([1.7e9, 0, -5.4e6, 0, 0])
near = lambda want, tolerance=1e-5: pytest.approx(want, rel=tolerance, abs=tolerance)


@pytest.mark.parametrize("offsets", [0, OFFSETS])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("settings", [{"tol": 0}, {"tol": 0.02}, {"max_iter": 2}])
def test_kmeans(device, offsets, weights, settings):
    x, queries = X + offsets, QUERIES + offsets
    ours = vkann.KMeans(6, init=x[:6], device=device, **settings).fit(x, sample_weight=weights)
    theirs = cluster.KMeans(6, init=X[:6], **settings).fit(X, sample_weight=weights)
    assert (ours.n_iter_, list(ours.labels_), list(ours.predict(queries))) == (
        theirs.n_iter_,
        list(theirs.labels_),
        list(theirs.predict(QUERIES)),
    )
    assert ours.cluster_centers_ - offsets == near(theirs.cluster_centers_) and ours.inertia_ == near(theirs.inertia_)
    assert ours.transform(queries) == near(theirs.transform(QUERIES))
    assert ours.score(x, sample_weight=weights) == near(theirs.score(X, sample_weight=weights))


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_kmeans_starts_follow_the_seed_and_the_weights(init):
    def centres(seed, **fitting):
        return vkann.KMeans(5, init=init, n_init=1, random_state=seed).fit(X, **fitting).cluster_centers_

    assert np.array_equal(centres(1), centres(1)) and not np.array_equal(centres(1), centres(2))
    assert not np.array_equal(centres(None), centres(None))
    assert centres(1, sample_weight=X[:, 0] > 1)[:, 0].min() > 1


@pytest.mark.parametrize("metric", [{}, {"p": 1}, {"metric": "cosine"}, {"metric": "cityblock"}])
def test_neighbors(device, metric):
    ours, theirs = vkann.NearestNeighbors(device=device, **metric).fit(X), neighbors.NearestNeighbors(**metric).fit(X)
    radius = float(np.median(theirs.kneighbors(QUERIES, 50)[0][:, -1]))
    for queries in QUERIES, None:
        (distances, rows), (want_distances, want_rows) = ours.kneighbors(queries, 7), theirs.kneighbors(queries, 7)
        assert np.array_equal(rows, want_rows) and rows.dtype == want_rows.dtype and distances == near(want_distances)
        assert (ours.kneighbors_graph(queries) != theirs.kneighbors_graph(queries)).nnz == 0
        got, want = (search.radius_neighbors_graph(queries, radius, "distance") for search in (ours, theirs))
        assert got.nnz == want.nnz and got.toarray() == near(want.toarray())
        got, want = ours.radius_neighbors(queries, radius), theirs.radius_neighbors(queries, radius, sort_results=True)
        assert np.array_equal(got[1][3], want[1][3]) and got[0][3] == near(want[0][3])
    assert ours.radius_neighbors_graph(QUERIES, 0).nnz == 0 and ours.effective_metric_ == theirs.effective_metric_


def test_a_row_is_not_its_own_neighbor_among_its_copies():
    rows = vkann.NearestNeighbors(n_neighbors=2).fit(np.repeat([[1.0], [5.0]], 4, axis=0)).kneighbors(return_distance=False)
    assert rows.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1], [5, 6], [4, 6], [4, 5], [4, 5]]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_votes(device, weights):
    ours = vkann.KNeighborsClassifier(10, weights=weights, device=device).fit(X + OFFSETS, LABELS)
    theirs = neighbors.KNeighborsClassifier(10, weights=weights).fit(X, LABELS)
    assert list(ours.predict(QUERIES + OFFSETS)) == list(theirs.predict(QUERIES))
    assert ours.predict_proba(QUERIES + OFFSETS) == near(theirs.predict_proba(QUERIES), 0 if weights == "uniform" else 1e-5)
    for y in TARGETS, TARGETS[:, :1], TARGETS[:, 0]:
        want = neighbors.KNeighborsRegressor(weights=weights).fit(X, y).predict(QUERIES)
        assert vkann.KNeighborsRegressor(weights=weights, device=device).fit(X, y).predict(QUERIES) == near(want)


@pytest.mark.parametrize("bandwidth", [0.8, "scott", "silverman"])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_densities(device, bandwidth, weights):
    ours = vkann.KernelDensity(bandwidth=bandwidth, device=device).fit(X + OFFSETS, sample_weight=weights)
    theirs = neighbors.KernelDensity(bandwidth=bandwidth).fit(X, sample_weight=weights)
    squares = ((QUERIES[:, None] - X) ** 2).sum(2) / theirs.bandwidth_**2
    want = np.log(np.average(np.exp(-squares / 2), axis=1, weights=weights) / (2 * np.pi * theirs.bandwidth_**2) ** 2.5)
    assert ours.score_samples(QUERIES + OFFSETS) == near(want) and ours.score(X + OFFSETS) == near(theirs.score(X))
    assert ours.sample(9, random_state=3) - OFFSETS == near(theirs.sample(9, random_state=3))
    ours.save("m.bin")
    assert vkann.load("m.bin").predict(QUERIES + OFFSETS) == near(want)


def continued(ours, theirs, x, y, **fitting):
    """Has scikit-learn's net go on from our starting weights, which a tiny rate leaves as they are."""
    start = type(ours)(**ours.get_params() | {"learning_rate_init": 1e-30, "max_iter": 1}).fit(x, y)
    theirs.set_params(warm_start=True, max_iter=1).fit(x, y)
    theirs.coefs_, theirs.intercepts_ = [np.array(w) for w in start.coefs_], [np.array(b) for b in start.intercepts_]
    theirs.loss_curve_, theirs.best_loss_, theirs._no_improvement_count, theirs.t_ = [], np.inf, 0, 0
    return ours.fit(x, y, **fitting), theirs.set_params(max_iter=ours.max_iter).fit(x, y, **fitting)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name, y", [("MLPClassifier", LABELS), ("MLPRegressor", TARGETS)])
@pytest.mark.parametrize(
    "settings, weights",
    [
        ({"alpha": 0.5}, None),
        ({"solver": "sgd", "activation": "tanh"}, None),
        ({"solver": "sgd", "nesterovs_momentum": False, "activation": "logistic", "batch_size": 400, "alpha": 2}, WEIGHTS),
    ],
)
def test_a_net_takes_scikit_learns_steps_and_stops_where_it_does(device, name, y, settings, weights):
    settings = settings | {"hidden_layer_sizes": (6,), "shuffle": False, "learning_rate_init": 0.02, "tol": 0.01, "n_iter_no_change": 3}
    nets = getattr(vkann, name)(device=device, random_state=1, **settings), getattr(neural_network, name)(**settings)
    ours, theirs = continued(*nets, X, y, sample_weight=weights)
    assert (ours.n_iter_, ours.t_, ours.n_outputs_, ours.n_layers_) == (theirs.n_iter_, theirs.t_, theirs.n_outputs_, theirs.n_layers_)
    assert 4 < ours.n_iter_ < 200 and ours.loss_curve_ == near(theirs.loss_curve_, 0.01)
    assert ours.coefs_[0] == near(theirs.coefs_[0], 1e-3) and ours.intercepts_[1] == near(theirs.intercepts_[1], 1e-3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classes", [["x", "y"], ["10", "9", "8"]])
def test_a_nets_weights_give_its_probabilities(classes):
    net = vkann.MLPClassifier((4,), max_iter=5).fit(X, np.resize(classes, 400))
    sums = np.maximum(QUERIES @ net.coefs_[0] + net.intercepts_[0], 0) @ net.coefs_[1] + net.intercepts_[1]
    shares = np.exp(np.pad(sums, ((0, 0), (len(classes) - net.n_outputs_, 0))))
    assert net.predict_proba(QUERIES) == near(shares / shares.sum(1, keepdims=True))
    with pytest.raises(ValueError, match="read-only"):
        net.coefs_[0][0] = 0


def test_early_stopping_keeps_the_best_score(device):
    x, y = datasets.load_digits(return_X_y=True)
    net = vkann.MLPClassifier((16,), early_stopping=True, learning_rate_init=0.02, n_iter_no_change=2, random_state=0, device=device)
    scores = net.fit(x / 16, y).validation_scores_
    assert (
        len(scores) == net.n_iter_ == np.argmax(scores) + 4 and net.best_validation_score_ == max(scores) > 0.9 and net.best_loss_ is None
    )
    with pytest.warns(ConvergenceWarning):
        best = vkann.MLPClassifier(**net.get_params() | {"max_iter": np.argmax(scores) + 1}).fit(x / 16, y)
    assert np.array_equal(best.coefs_[0], net.coefs_[0])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_net_learns_in_parts():
    x, settings = preprocessing.scale(X), {"learning_rate_init": 0.03, "random_state": 0}
    whole, parts = vkann.MLPClassifier(max_iter=8, **settings).fit(x, LABELS), vkann.MLPClassifier(**settings)
    for _ in range(8):
        parts.partial_fit(x, LABELS, classes=["a", "b", "c"])
    assert parts.loss_curve_ == whole.loss_curve_ and np.array_equal(parts.coefs_[1], whole.coefs_[1])
    assert len(whole.set_params(warm_start=True).fit(x, LABELS).loss_curve_) == 16

    first = vkann.MLPClassifier().partial_fit(x[LABELS == "b"], LABELS[LABELS == "b"], classes=["a", "b", "c"])
    assert first.predict_proba(x).shape == (400, 3)
    with pytest.raises(ValueError, match="'d'.*not among the classes"):
        first.partial_fit(x[:1], ["d"])
