"""One model file for Python and the command, and the estimators that have the command's settings."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import vkann
from sklearn import datasets

IRIS = datasets.load_iris(as_frame=True).data
SPECIES = pd.Series(np.repeat(["setosa", "versicolor", "virginica"], 50), name="species")


def frames(path):
    frame = pd.read_csv(path)
    yield from (frame, frame.iloc[:, ::-1], frame.convert_dtypes(), frame.astype({"plan": "category"}), pd.read_csv(path, dtype=str))
    yield from (pl.read_csv(path), pl.read_csv(path).cast({"plan": pl.Categorical}), pl.read_csv(path, infer_schema=False))


@pytest.mark.parametrize(
    "training, job, column",
    [
        ("knn --label left --missing mean", "classify", "label"),
        ("mlp --target left --missing mean --epochs 3", "predict", "left"),
        ("kmeans --clusters 4 --label left --missing keep", "classify", "cluster"),
        ("som --grid 3x3 --ignore left --missing keep", "classify", "unit"),
        ("parzen --ignore left --missing mean", "classify", "log_density"),
    ],
)
def test_python_runs_the_commands_model(command, shop, device, training, job, column):
    shop.to_csv("shop.csv", index=False)
    command(f"train {training} --transform spend=log -o m.bin shop.csv")
    want, model = command(f"{job} --model m.bin shop.csv")[column].astype(float), vkann.load("m.bin", device=device)
    for frame in *frames("shop.csv"), shop[model.columns].to_numpy():
        assert model.predict(frame) == pytest.approx(want.to_numpy(), abs=1e-4)


def test_a_skipped_row_keeps_its_place(command, shop):
    shop.to_csv("shop.csv", index=False)
    command("train knn --k 1 --label left --missing skip -o m.bin shop.csv")
    with pytest.warns(vkann.VkannWarning, match="skipped 3 rows"):
        answers = vkann.load("m.bin").classify(shop)
    assert answers["labels"].tolist() == [None if row in (5, 9, 17) else left for row, left in enumerate(shop.left)]
    assert list(np.flatnonzero(np.isnan(answers["probabilities"][:, 0]))) == [5, 9, 17]
    with pytest.raises(ValueError, match='row 6, column "spend".*missing=.skip.'):
        vkann.load("m.bin", missing="error").predict(shop)
    with pytest.warns(vkann.VkannWarning, match="skipped 3 rows"):
        kept = vkann.ParzenClassifier(1e-3, missing="skip", ignore="customer_id").fit(shop.drop(columns="left"), shop.left)
    assert kept.score(shop.dropna().drop(columns="left"), shop.dropna().left) == 1


@pytest.mark.parametrize("as_frame", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize(
    "estimator, training",
    [
        (
            vkann.SelfOrganizingMap((4, 2), n_clusters=3, topology="hex", radius=(2, 1)),
            "som --grid 4x2 --clusters 3 --topology hex --radius 2:1",
        ),
        (vkann.SelfOrganizingMap(mode="online", random_state=7, epochs=2), "som --mode online --seed 7 --epochs 2"),
        (vkann.FuzzyART(0.7, max_categories=500), "fuzzyart --vigilance 0.7 --max-categories 500"),
        (vkann.ARTMAPClassifier(order="random"), "artmap --order random --label left"),
        (vkann.ParzenClassifier(threshold=(1, 0.2), scale="robust"), "parzen --threshold 1=0.2 --scale robust --label left"),
        (vkann.ParzenRegressor(), "parzen --target left"),
    ],
)
def test_python_trains_the_commands_model(command, shop, as_frame, estimator, training):
    shop.to_csv("shop.csv", index=False)
    shop.drop(columns="left").to_csv("rows.csv", index=False)
    command(f"train {training} --missing mean --transform spend=log -o theirs.bin {'shop.csv' if 'left' in training else 'rows.csv'}")
    with pytest.warns(vkann.VkannWarning, match='"customer_id" is named as an identifier'):
        estimator.set_params(missing="mean", transforms={"spend": "log"}).fit(as_frame("rows.csv"), as_frame("shop.csv")["left"])
    estimator.save("ours.bin")
    job = "predict" if "target" in training else "classify"
    assert command(f"{job} --model ours.bin shop.csv").equals(command(f"{job} --model theirs.bin shop.csv"))
    assert json.loads(command("eval --json --model ours.bin shop.csv")) == json.loads(command("eval --json --model theirs.bin shop.csv"))
    assert np.array_equal(estimator.predict(as_frame("rows.csv")), vkann.load("theirs.bin").predict(shop))


def test_the_command_runs_a_namesakes_model_by_name(command):
    estimator = vkann.KNeighborsClassifier(weights="distance").fit(IRIS[::2], SPECIES[::2])
    estimator.save("m.bin")
    IRIS.assign(species=SPECIES).iloc[:, ::-1].to_csv("iris.csv", index=False)
    assert list(command("classify --model m.bin iris.csv").label) == list(estimator.predict(IRIS))
    measures = json.loads(command("eval --json --model m.bin iris.csv"))
    assert measures == estimator.model_.evaluate(pd.read_csv("iris.csv")) and measures["accuracy"] == estimator.score(IRIS, SPECIES)


@pytest.mark.parametrize("named", [False, True])
def test_an_index_counts_columns_from_zero(named):
    x = IRIS.assign(code=np.arange(150) % 2 + 7)
    som = vkann.SelfOrganizingMap((2, 2), ignore=0, categorical=-1, transforms={1: "log"})
    want = vkann.SelfOrganizingMap((2, 2), transforms={"sepal width (cm)": "log"}).fit(x.iloc[:, 1:].astype({"code": "category"}))
    assert np.array_equal(som.fit(x if named else x.to_numpy()).weights_, want.weights_) and want.weights_.shape == (4, 5)


def test_saving_replaces_only_a_model():
    estimator, path = vkann.KMeans(2).fit(IRIS), Path("données.bin")
    path.write_text("a year's work")
    with pytest.raises(FileExistsError, match="force=True"):
        estimator.save(path)
    assert path.read_text() == "a year's work"
    estimator.save(path, force=True)
    vkann.FuzzyART().fit(IRIS).save(path)
    assert vkann.load(path).kind == "fuzzyart"


def test_a_maps_attributes_agree(device):
    som = vkann.SelfOrganizingMap((5, 3), n_clusters=3, scale="none", device=device).fit(IRIS)
    distances = np.linalg.norm(IRIS.to_numpy()[:, None] - som.weights_, axis=2)
    units = distances.argmin(1)
    assert som.grid_ == (5, 3) and np.array_equal(som.winners(IRIS), np.column_stack([units % 5, units // 5]))
    assert np.array_equal(som.labels_, som.unit_clusters_[units]) and np.array_equal(som.hits_, np.bincount(units, minlength=15))
    assert som.quantization_error_ == pytest.approx(distances.min(1).mean()) == -som.score(IRIS)
    corner = np.linalg.norm(som.weights_[[3, 8, 9]] - som.weights_[4], axis=1).mean()
    assert som.umatrix_[0, 4] == pytest.approx(corner)


def test_a_map_starts_from_weights_in_the_datas_units():
    start = IRIS.to_numpy()[[0, 60, 110, 120]]
    som = vkann.SelfOrganizingMap((2, 2), init=start, mode="online", rate=0, epochs=1).fit(IRIS)
    assert som.weights_ == pytest.approx(start, abs=1e-5)


def test_learning_in_parts(device):
    x, settings = IRIS.to_numpy(), {"range": (0, 8), "device": device}
    whole, parts = vkann.FuzzyART(**settings).fit(x), vkann.FuzzyART(**settings).partial_fit(x[:70]).partial_fit(x[70:])
    assert np.array_equal(parts.boxes_, whole.boxes_) and np.array_equal(parts.labels_, whole.labels_[70:])
    assert ((whole.boxes_[whole.labels_, 0] <= x + 1e-5) & (x - 1e-5 <= whole.boxes_[whole.labels_, 1])).all() and whole.hits_.sum() == 150

    for estimator in vkann.ARTMAPClassifier(**settings), vkann.ParzenClassifier(0.05, **settings):
        estimator.partial_fit(x[100:], SPECIES[100:]).partial_fit(x[:100], SPECIES[:100])
        assert list(estimator.classes_) == list(SPECIES.unique()) and estimator.score(x, SPECIES) > 0.95
    declared = vkann.ParzenClassifier().partial_fit(x[50:], SPECIES[50:], classes=SPECIES.unique())
    assert declared.predict_proba(x)[:, 0].max() == 0 and declared.predict_proba(x)[-1].argmax() == 2

    som = vkann.SelfOrganizingMap((4, 4), device=device).partial_fit(x)
    before, far = som.weights_, np.tile(x[0] + 1, (20, 1))
    error = som.score(far)
    assert som.partial_fit(far).score(far) > error and som.hits_.sum() == 170 and np.abs(som.weights_ - before).max() < 0.5


def test_plots_and_reports_show_inline():
    som = vkann.SelfOrganizingMap((4, 3), n_clusters=2).fit(IRIS.rename(columns={"sepal length (cm)": '"><b>x'}))
    assert som.plot()._repr_png_().startswith(b"\x89PNG") and som.plot() == som.plot("umatrix") != som.plot("hits")
    planes = som.plot(columns="petal width (cm)", format="svg")
    assert "petal width" in planes._repr_svg_() and "petal length" not in planes._repr_svg_() and planes._repr_png_() is None
    net = vkann.ParzenClassifier().fit(IRIS, SPECIES)
    assert f"{net.score(IRIS, SPECIES):.2%} right" in net.plot(X=IRIS, y=SPECIES, format="svg")._repr_svg_()

    page = som.report(title="Flowers")
    assert "<h1>Flowers</h1>" in page.html and "<b>x" not in page.html and page._repr_html_().count("<") == 4
    assert "about:srcdoc" in page._repr_html_() and "about:srcdoc" not in page.html
    assert "Measured on X" in net.report(IRIS.assign(species=SPECIES)).html
    page.save("page.html")
    assert Path("page.html").read_text() == page.html
    with pytest.raises(ValueError, match="must end in"):
        planes.save("planes.png")


def test_a_note_is_a_warning_at_the_callers_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        vkann.SelfOrganizingMap(rate=0.3).fit(IRIS)
    assert [(w.filename, str(w.message)) for w in caught] == [(__file__, "rate has no effect on batch training; it is for mode='online'")]


def test_the_devices_are_listed():
    assert [line.split()[0] for line in vkann.devices()] == ["vulkan:0", "cpu"]
