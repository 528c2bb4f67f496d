"""Checks that ONNX Runtime gives what `./vkann classify` gives, for each form of exported MLP."""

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


def vkann(line: str) -> str:
    return subprocess.run(["./vkann", *line.split()], check=True, capture_output=True, text=True).stdout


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
    vkann(f"export --model {folder}/m.bin -o {folder}/m.onnx")
    header, *printed = csv.reader(vkann(f"classify --device ref --scores --model {folder}/m.bin {folder}/t.csv").splitlines())

    onnx.checker.check_model(f"{folder}/m.onnx", full_check=True)
    session = onnxruntime.InferenceSession(f"{folder}/m.onnx")
    probabilities, winners = session.run(None, {"rows": rows})
    names = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
    np.testing.assert_allclose(probabilities, np.array([row[2:] for row in printed], float), atol=2e-5, err_msg=flags)
    if [f"p:{name}" for name in names] != header[2:] or [names[i] for i in winners] != [row[0] for row in printed]:
        sys.exit(f"the classes differ with {flags!r}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for form in FORMS:
            check(Path(scratch), *form)
    print(f"ONNX Runtime {onnxruntime.__version__} agrees on {len(FORMS)} forms of net.")
