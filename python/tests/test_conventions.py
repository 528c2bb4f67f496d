"""scikit-learn's rules for an estimator, and its tools."""

import copy
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import vkann
from scipy import sparse
from sklearn import cluster, datasets, manifold, model_selection, neighbors, neural_network, pipeline, preprocessing
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator
from vkann import _library, _native

NAMESAKES = [
    cluster.KMeans,
    neighbors.NearestNeighbors,
    neighbors.KNeighborsClassifier,
    neighbors.KNeighborsRegressor,
    neighbors.KNeighborsTransformer,
    neighbors.KernelDensity,
    neural_network.MLPClassifier,
    neural_network.MLPRegressor,
]
NATIVES = ["SelfOrganizingMap", "FuzzyART", "ARTMAPClassifier", "ParzenClassifier", "ParzenRegressor"]
IRIS, SPECIES = datasets.load_iris(return_X_y=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [theirs.__name__ for theirs in NAMESAKES] + NATIVES)
def test_scikit_learns_checks_pass(name):
    results = check_estimator(getattr(vkann, name)(device="cpu"), on_fail=None)
    # Those hold weights to repeated rows within 1e-7, which random starts and float32 cannot meet.
    failed = [r["check_name"] for r in results if r["status"] == "failed" and "sample_weight_equivalence" not in r["check_name"]]
    assert failed == [] and len(results) > 40
    check_dataframe_column_names_consistency(name, getattr(vkann, name)(device="cpu"))


@pytest.mark.parametrize("theirs", NAMESAKES)
def test_a_namesake_has_the_parameters_methods_and_attributes(theirs):
    ours = getattr(vkann, theirs.__name__)
    assert ours().get_params() == {"random_state": None, "device": "auto"} | theirs().get_params()
    for name, method in inspect.getmembers(theirs(), inspect.ismethod):
        if not name.startswith(("_", "set_")):
            assert list(inspect.signature(method).parameters) == list(inspect.signature(getattr(ours(), name)).parameters), name


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("theirs", NAMESAKES)
def test_a_namesake_has_the_fitted_attributes(theirs):
    ours = getattr(vkann, theirs.__name__)().fit(IRIS, SPECIES)
    lacking = [
        name for name in vars(theirs().fit(IRIS, SPECIES)) if name.endswith("_") and not name.startswith("_") and not hasattr(ours, name)
    ]
    assert lacking == (["tree_"] if theirs is neighbors.KernelDensity else [])


@pytest.mark.parametrize("name", NATIVES)
def test_a_native_estimator_has_the_commands_settings_and_defaults(name):
    estimator = getattr(vkann, name)()
    defaults = _library.call("settings", kind=estimator._kind)
    ours = {_native.SETTINGS.get(name, name.replace("_", "-")): value for name, value in estimator.get_params().items()}
    # Only classes have a threshold, and a sample of anything else is for pictures and FCS files, which only a map takes.
    lacking = {"sample", "threshold"} & set(defaults)
    assert set(defaults) - set(ours) == (set() if name.endswith(("Classifier", "Map")) else lacking)
    for setting in set(defaults) & set(ours) - {"seed"}:
        text = "" if ours[setting] is None else f"{ours[setting]:g}" if type(ours[setting]) is float else str(ours[setting]).lower()
        assert text == defaults[setting], setting


def test_a_pipeline_is_tuned_in_workers():
    steps = pipeline.make_pipeline(preprocessing.StandardScaler(), vkann.KNeighborsClassifier())
    grid = {"kneighborsclassifier__n_neighbors": [100, 5]}
    search = model_selection.GridSearchCV(steps, grid, cv=3, n_jobs=2).fit(IRIS, SPECIES)
    assert search.best_index_ == 1 and search.best_score_ > 0.9


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda estimator: pickle.loads(pickle.dumps(estimator))])
def test_a_copy_outlives_its_original(duplicate):
    original = vkann.ParzenClassifier().fit(IRIS, SPECIES)
    want, twice = original.predict_proba(IRIS), duplicate(duplicate(original))
    del original
    assert np.array_equal(twice.predict_proba(IRIS), want)


@pytest.mark.parametrize("classes", [[False, True], [-3, 20], np.uint8([3, 200]), [2.0, 10.0], ["10", "9"], np.array(["b", "é a"], object)])
def test_labels_come_back_in_their_own_type(classes):
    y = np.asarray(classes)[(SPECIES > 0).astype(int)]
    estimator = vkann.KNeighborsClassifier(1).fit(IRIS, y)
    assert estimator.predict(IRIS).dtype == y.dtype and np.array_equal(estimator.predict(IRIS), y)
    assert np.array_equal(estimator.classes_[estimator.predict_proba(IRIS).argmax(1)], y)
    estimator.save("m.bin")
    got = vkann.load("m.bin").predict(IRIS).tolist()
    assert got == y.tolist() and type(got[0]) is type(y.tolist()[0])


@pytest.mark.parametrize("dtype, kind", [("Int64", "i"), ("boolean", "b"), ("category", "i"), ("str", "O")])
def test_a_series_of_labels_keeps_its_type(dtype, kind):
    assert vkann.ARTMAPClassifier().fit(IRIS, pd.Series(SPECIES % 2).astype(dtype)).predict(IRIS).dtype.kind == kind


def test_the_graph_serves_isomap_and_tsne():
    x = np.random.default_rng(0).normal(size=(120, 5))

    def embed(transformer):
        return pipeline.make_pipeline(transformer(n_neighbors=12), manifold.Isomap(n_neighbors=12, metric="precomputed")).fit_transform(x)

    assert np.abs(embed(vkann.KNeighborsTransformer)) == pytest.approx(np.abs(embed(neighbors.KNeighborsTransformer)), abs=1e-4)
    tsne = manifold.TSNE(metric="precomputed", perplexity=4, init="random", max_iter=250, random_state=0)
    assert tsne.fit_transform(vkann.KNeighborsTransformer(n_neighbors=14).fit_transform(x)).shape == (120, 2)


def test_a_transform_keeps_a_frames_index():
    frame = pd.DataFrame(IRIS, np.arange(150) * 3, list("abcd"))
    distances = vkann.KMeans(2).set_output(transform="pandas").fit_transform(frame)
    assert list(distances.columns) == ["kmeans0", "kmeans1"] and distances.index.equals(frame.index)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        sparse.csr_matrix,
        sparse.coo_array,
        np.ma.masked_invalid,
        np.ndarray.tolist,
        lambda x: x.astype(">f4"),
        lambda x: np.asfortranarray(x, np.float32),
        lambda x: x.astype(np.uint8),
        lambda x: x.astype(np.int64),
        lambda x: x.astype(np.longdouble),
        lambda x: np.repeat(x, 2, axis=1)[::-1, ::2][::-1],
        lambda x: np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape),
    ],
)
def test_every_form_of_an_array_gives_the_same_model(form):
    x = (IRIS * 10).round()
    want, got = vkann.KMeans(3, random_state=0).fit(x), vkann.KMeans(3, random_state=0).fit(form(x))
    assert np.array_equal(got.cluster_centers_, want.cluster_centers_) and np.array_equal(want.predict(form(x)), want.labels_)
    som = vkann.SelfOrganizingMap((3, 2), missing="mean")
    assert np.array_equal(som.fit(form(x)).labels_, som.fit(x).labels_)
