"""Checks that ONNX Runtime gives what `vkann classify` on the path gives, for each form of exported MLP."""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

FORMS = [
    (3, ""),
    (2, "--hidden 5 --activation sigmoid --loss mse --scale minmax"),
    (4, "--hidden 6,5 --activation tanh --loss mse --restarts 4 --keep 3"),
    (3, "--hidden none --scale unit"),
    (2, "--hidden 4 --range 0:2000000"),
    (3, "--hidden 4 --scale standard"),  # with timestamps
]
CATEGORY_FORMS = [(0, 0), (2, 0), (1, 1_700_000_000)]  # numeric columns, and their offset
TARGET_FORMS = [(0.0, "--target y"), (1e9, "--target z --target y --hidden 6,5 --activation tanh --restarts 4 --keep 3")]  # with y's offset
GAP_FORMS = [(missing, offset, answer) for missing in ("mean", "skip") for offset, answer in ((0, "target"), (1_700_000_000, "label"))]
TRANSFORM_FORMS = [  # with the offset of the column `time`
    (0, "--label y --scale robust --missing mean"),
    (0, "--label y --scale unit --missing skip"),
    (1_700_000_000, "--label y --scale minmax --missing skip"),
    (0, "--target y --transform y=log --scale robust --missing mean"),
    (1_700_000_000, "--target y --transform y=log1p --missing mean"),
    (0, "--target y --transform y=asinh:3 --missing skip"),
]


def vkann(line: str) -> str:
    done = subprocess.run(["vkann", *line.split()], check=False, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"vkann {line} failed:\n{done.stderr}")
    return done.stdout


def exported(folder: Path) -> onnxruntime.InferenceSession:
    """Exports the folder's model over the last export, checks the file, and opens it."""
    vkann(f"export --force --model {folder}/m.bin -o {folder}/m.onnx")
    onnx.checker.check_model(f"{folder}/m.onnx", full_check=True)
    return onnxruntime.InferenceSession(f"{folder}/m.onnx")


def check(folder: Path, classes: int, flags: str) -> None:
    labels = np.arange(120) % classes
    rows = (np.random.default_rng(1).normal(size=(120, 3)) + labels[:, None] + [0, -5, 1e6]).astype(np.float32)
    if "standard" in flags:
        rows = rows.astype(np.float64) + np.array([1_700_000_000, 0, 0])
    if "unit" in flags:
        rows[:, 2], rows[0] = rows[:, 2] - 1e6, 0
    lines = [f"{a!r},{b!r},{c!r},{10 - label}\n" for (a, b, c), label in zip(rows.tolist(), labels)]
    (folder / "t.csv").write_text("a,b,c,kind\n" + "".join(lines))
    vkann(f"train mlp --device cpu --label kind --rate 0.02 {flags} -o {folder}/m.bin {folder}/t.csv")
    header, *printed = csv.reader(vkann(f"classify --device ref --scores --model {folder}/m.bin {folder}/t.csv").splitlines())

    session = exported(folder)
    probabilities, winners = session.run(None, {"rows": rows})
    names = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
    np.testing.assert_allclose(probabilities, np.array([row[2:] for row in printed], float), atol=2e-5, err_msg=flags)
    if [f"p:{name}" for name in names] != header[2:] or [names[i] for i in winners] != [row[0] for row in printed]:
        sys.exit(f"the classes differ with {flags!r}")


def check_categories(folder: Path, numeric: int, offset: int) -> None:
    rng = np.random.default_rng(2)
    words = np.column_stack([rng.choice(values, 90) for values in (["clay", "sandy loam", "peat"], ["TRUE", "FALSE"], ["3", "10", "7"])])
    rows = rng.integers(0, 9, (90, numeric)) + offset
    labels = (words[:, 0] == "clay") + 2 * (words[:, 2] == "7")

    def save(name: str) -> None:
        lines = [",".join(map(str, [w[0], *r[:1], w[1], w[2], *r[1:], label])) for w, r, label in zip(words, rows, labels)]
        names = ["soil", *"ab"[:numeric][:1], "wet", "zone", *"ab"[1:numeric], "kind"]
        (folder / name).write_text("\n".join([",".join(names), *lines, ""]))

    save("t.csv")
    words[:3] = [["silt", "True", "3.0"], ["Clay", "false", "4"], ["PEAT", "?!", "10"]]
    save("q.csv")
    vkann(f"train mlp --device cpu --label kind --categorical zone --hidden 6 -o {folder}/m.bin {folder}/t.csv")
    _, *printed = csv.reader(vkann(f"classify --device ref --scores --model {folder}/m.bin {folder}/q.csv").splitlines())

    inputs = {"categories": words.astype(object)}
    if numeric:
        inputs["rows"] = rows.astype(np.float64 if offset else np.float32)
    probabilities, _ = exported(folder).run(None, inputs)
    np.testing.assert_allclose(probabilities, np.array([row[2:] for row in printed], float), atol=2e-5, err_msg="categories")


def check_targets(folder: Path, offset: float, flags: str) -> None:
    rows = np.random.default_rng(3).normal(size=(120, 2)).astype(np.float32)
    lines = [f"{a!r},{b!r},{offset + 40 * a + 7!r},{a * b / 1000!r}\n" for a, b in rows.tolist()]
    (folder / "t.csv").write_text("a,b,y,z\n" + "".join(lines))
    vkann(f"train mlp --device cpu {flags} {'' if '--target z' in flags else '--ignore z'} -o {folder}/m.bin {folder}/t.csv")
    header, *printed = csv.reader(vkann(f"predict --device ref --model {folder}/m.bin {folder}/t.csv").splitlines())

    session = exported(folder)
    (values,), want = session.run(None, {"rows": rows}), np.array(printed, float)
    np.testing.assert_allclose((values - want) / want.std(axis=0), 0, atol=2e-5, err_msg=flags)
    if json.loads(session.get_modelmeta().custom_metadata_map["targets"]) != header:
        sys.exit(f"the targets differ with {flags!r}")


def check_gaps(folder: Path, missing: str, offset: int, answer: str) -> None:
    """The first rows each lack a value. The column `year` is constant in training, and not afterwards."""
    rng = np.random.default_rng(4)
    rows = np.column_stack([rng.integers(0, 9, 60) + offset, rng.integers(0, 9, 60), np.full(60, 2024)]).astype(np.float64)
    soils = rng.choice(["clay", "sand", "peat"], 60).astype(object)
    answers = rows[:, 1] % 2 + 2 * (soils == "clay")
    rows[:5, 0], rows[5, 1], soils[6:8] = [np.nan, -999.9, np.inf, 9.96921e36, -3.4e38], -999.9, ["", "**"]
    gaps = 8

    def save(name: str) -> None:
        lines = [f"{a!r},{soil},{b!r},{year!r},{y}\n" for (a, b, year), soil, y in zip(rows.tolist(), soils, answers)]
        (folder / name).write_text("a,soil,b,year,y\n" + "".join(lines))

    save("t.csv")
    rows[30:, 2] = 2031
    save("q.csv")
    flags = f"--{answer} y --hidden 6 --missing {missing} --nodata -999.9 --nodata **"
    vkann(f"train mlp --device cpu {flags} -o {folder}/m.bin {folder}/t.csv")
    command, skipped_columns = ("classify --scores", 2) if answer == "label" else ("predict", 0)
    _, *printed = csv.reader(vkann(f"{command} --device ref --model {folder}/m.bin {folder}/q.csv").splitlines())
    want = np.array([[cell or "nan" for cell in (row or [""])[skipped_columns:]] for row in printed], float)

    inputs = {"rows": rows.astype(np.float64 if offset else np.float32), "categories": soils[:, None]}
    got, *classes = exported(folder).run(None, inputs)
    np.testing.assert_allclose(got, want, atol=2e-5, err_msg=f"gaps under {missing}")
    withheld = (np.arange(60) < gaps) & (missing != "mean")
    np.testing.assert_array_equal(np.isnan(got).all(axis=1), withheld)
    for winners in classes:
        np.testing.assert_array_equal(winners == -1, withheld)


def check_transforms(folder: Path, offset: int, flags: str) -> None:
    """The first three rows each lack a value. The next three, which only the graph is given, each have one outside its domain."""
    rng = np.random.default_rng(5)
    size, count, signal, tiny = rng.lognormal(3, 2, 80), rng.poisson(2, 80), rng.normal(0, 300, 80), rng.uniform(-1e-9, 1e-9, 80)
    rows = np.column_stack([size, count, signal, tiny, offset + rng.integers(1, 99, 80), np.full(80, 2024), rng.normal(size=80)])
    rows = rows if offset else rows.astype(np.float32).astype(np.float64)
    soils = rng.choice(["clay", "sand"], 80).astype(object)
    answers = 1 + (size > 20) + 4 * (soils == "clay")
    rows[0, 0], rows[1, 1], rows[2, 2] = -999, np.nan, -np.inf
    lines = [",".join([soil, *map(repr, row), f"{y}\n"]) for soil, row, y in zip(soils, rows.tolist(), answers)]
    (folder / "t.csv").write_text("soil,size,count,signal,tiny,time,year,plain,y\n" + "".join(lines))
    rules = " ".join(f"--transform {rule}" for rule in ("log", "count=log1p", "signal=asinh:5", "tiny=log1p", "plain=none"))
    vkann(f"train mlp --device cpu {flags} {rules} --hidden 6 --epochs 20 --nodata -999 -o {folder}/m.bin {folder}/t.csv")
    command, skipped_columns = ("classify --scores", 2) if "--label" in flags else ("predict", 0)
    _, *printed = csv.reader(vkann(f"{command} --device ref --model {folder}/m.bin {folder}/t.csv").splitlines())
    want = np.array([[cell or "nan" for cell in (row or [""])[skipped_columns:]] for row in printed], float)
    rows[3, 0], rows[4, 1], rows[5, 5], want[3:6] = 0, -1, -2024, np.nan

    inputs = {"rows": rows.astype(np.float64 if offset else np.float32), "categories": soils[:, None]}
    got, *classes = exported(folder).run(None, inputs)
    np.testing.assert_allclose(got, want, atol=2e-5, rtol=2e-5, err_msg=flags)
    withheld = (np.arange(80) < 6) & ((np.arange(80) >= 3) | ("skip" in flags))
    np.testing.assert_array_equal(np.isnan(got).all(axis=1), withheld)
    for winners in classes:
        np.testing.assert_array_equal(winners == -1, withheld)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for form in FORMS:
            check(Path(scratch), *form)
        for mix in CATEGORY_FORMS:
            check_categories(Path(scratch), *mix)
        for regression in TARGET_FORMS:
            check_targets(Path(scratch), *regression)
        for gap_form in GAP_FORMS:
            check_gaps(Path(scratch), *gap_form)
        for transform_form in TRANSFORM_FORMS:
            check_transforms(Path(scratch), *transform_form)
    count = len(FORMS) + len(CATEGORY_FORMS) + len(TARGET_FORMS) + len(GAP_FORMS) + len(TRANSFORM_FORMS)
    print(f"ONNX Runtime {onnxruntime.__version__} agrees on {count} forms of net.")
