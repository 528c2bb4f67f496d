"""Prints the tables of docs/mlp.md, which set the default MLP beside 200 epochs, scikit-learn's MLP and a linear model.

    python tools/compare_mlp.py [--vkann ./vkann] [--telco Telco-Customer-Churn.csv] [TABLE...]

It needs scikit-learn, pandas, and R with the packages mlbench, kernlab, carData and AER. The tables and the peers' results are kept in --cache.
"""

import argparse
import io
import json
import resource
import subprocess
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets, exceptions, linear_model, metrics, model_selection, neural_network, preprocessing


@dataclass(frozen=True)
class Table:
    name: str
    source: str  # an R package and its data set, or a loader of scikit-learn
    answer: str
    regression: bool = False
    tuned: bool = False  # whether the stopping rule's constants were chosen with it


TABLES = [
    Table("Zoo", "mlbench:Zoo", "type", tuned=True),
    Table("Iris", "sklearn:iris", "target", tuned=True),
    Table("Wine", "sklearn:wine", "target"),
    Table("Sonar", "mlbench:Sonar", "Class", tuned=True),
    Table("Ionosphere", "mlbench:Ionosphere", "Class"),
    Table("Musk", "kernlab:musk", "Class"),
    Table("Breast cancer", "sklearn:breast_cancer", "target"),
    Table("Pima", "mlbench:PimaIndiansDiabetes", "diabetes", tuned=True),
    Table("Vehicle", "mlbench:Vehicle", "Class"),
    Table("Vowel", "mlbench:Vowel", "Class", tuned=True),
    Table("Titanic", "carData:TitanicSurvival", "survived", tuned=True),
    Table("Digits", "sklearn:digits", "target"),
    Table("HMDA", "AER:HMDA", "deny"),
    Table("DNA", "mlbench:DNA", "Class"),
    Table("Satellite", "mlbench:Satellite", "classes", tuned=True),
    Table("Telco", "file:telco", "Churn", tuned=True),
    Table("Caravan", "kernlab:ticdata", "CARAVAN"),
    Table("Letter", "mlbench:LetterRecognition", "lettr", tuned=True),
    Table("Shuttle", "mlbench:Shuttle", "Class"),
    Table("Fertility", "AER:Fertility", "morekids"),
    Table("Swiss", "datasets:swiss", "Fertility", regression=True),
    Table("Servo", "mlbench:Servo", "Class", regression=True, tuned=True),
    Table("Diabetes", "sklearn:diabetes", "target", regression=True, tuned=True),
    Table("Boston", "mlbench:BostonHousing", "medv", regression=True, tuned=True),
    Table("House prices", "AER:HousePrices", "price", regression=True),
    Table("Quakes", "datasets:quakes", "depth", regression=True),
    Table("CPS 1988", "AER:CPS1988", "wage", regression=True),
]


def read(table: Table, options: argparse.Namespace) -> pd.DataFrame:
    package, name = table.source.split(":")
    if package == "sklearn":
        return getattr(datasets, f"load_{name}")(as_frame=True).frame
    if package == "file":
        return pd.read_csv(options.telco, na_values=" ").drop(columns="customerID")
    path = options.cache / f"{name}.csv"
    if not path.exists():
        subprocess.run(
            ["Rscript", "-e", f'data({name}, package = "{package}"); write.csv({name}, "{path}", row.names = FALSE)'], check=True
        )
    return pd.read_csv(path)


def score(truth: Any, answers: Any) -> list[float]:
    """R² of values; or the accuracy and the log loss of probabilities, which have a column for each class."""
    if answers.ndim == 1:
        return [metrics.r2_score(truth, answers)]
    return [100 * np.mean(answers.argmax(1) == truth), -np.log(answers[np.arange(len(truth)), truth].clip(1e-7)).mean()]


def by_vkann(options: argparse.Namespace, table: Table, flags: list[str]) -> tuple[Any, int, float]:
    """The answers for test.csv, with the epochs and the CPU seconds of training."""

    def vkann(*words: str) -> str:
        return subprocess.run([options.vkann, *words], cwd=options.cache, check=True, capture_output=True, text=True).stdout

    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    answer = "--target" if table.regression else "--label"
    vkann("train", "mlp", "--device", "cpu", answer, "y", *flags, "-o", "m.bin", "train.csv")
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    epochs = json.loads(vkann("inspect", "--json", "m.bin"))["curve"][-1]["epoch"]
    command = ["predict"] if table.regression else ["classify", "--scores"]
    results = pd.read_csv(io.StringIO(vkann(*command, "--device", "cpu", "--model", "m.bin", "test.csv")))
    return (results["y"] if table.regression else results.filter(like="p:")).to_numpy(), epochs, seconds


def by_peers(table: Table, x: Any, y: Any, queries: Any, seed: int) -> list[Any]:
    """Like vkann, the peers see standardised features and targets."""
    scaler = preprocessing.StandardScaler().fit(x)
    x, queries = scaler.transform(x), scaler.transform(queries)
    if table.regression:
        peers = [neural_network.MLPRegressor(random_state=seed), linear_model.LinearRegression()]
        return [peer.fit(x, (y - y.mean()) / y.std()).predict(queries) * y.std() + y.mean() for peer in peers]
    peers = [neural_network.MLPClassifier(random_state=seed), linear_model.LogisticRegression(max_iter=1000)]
    return [peer.fit(x, y).predict_proba(queries) for peer in peers]


def compare(table: Table, options: argparse.Namespace) -> str:
    frame = read(table, options)
    y = frame.pop(table.answer).to_numpy()
    if not table.regression:
        y = np.unique(y, return_inverse=True)[1]
    features = pd.get_dummies(frame).astype(float)
    scores, epochs, seconds = [], [], np.zeros(2)
    for seed in range(1, 11 if len(y) < 1500 else 4 if len(y) < 50_000 else 2):
        train, test = model_selection.train_test_split(range(len(y)), random_state=seed, stratify=None if table.regression else y)
        x = features.fillna(features.iloc[train].mean()).to_numpy()
        for name, rows in ("train", train), ("test", test):
            pd.DataFrame(x[rows]).add_prefix("x").assign(y=y[rows]).to_csv(options.cache / f"{name}.csv", index=False)
        kept = options.cache / f"{table.name}-{seed}.json"
        if not kept.exists():
            kept.write_text(json.dumps([score(y[test], answers) for answers in by_peers(table, x[train], y[train], x[test], seed)]))
        ours = [by_vkann(options, table, ["--seed", str(seed), *flags]) for flags in ([], ["--epochs", "200"])]
        scores.append([score(y[test], answers) for answers, _, _ in ours] + json.loads(kept.read_text()))
        epochs.append(ours[0][1])
        seconds += [run[2] for run in ours]
    cells = [f"{mean[0]:.3f}" if table.regression else f"{mean[0]:.1f} / {mean[1]:.3f}" for mean in np.mean(scores, axis=0)]
    facts = [table.name + " †" * table.tuned, f"{len(y):,}", f"{np.median(epochs):,.0f}", f"{seconds[0] / seconds[1]:.1f}"]
    return f"| {' | '.join(facts + cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--vkann", type=lambda path: Path(path).resolve(), default="./vkann")
    parser.add_argument("--telco", type=Path, help="IBM's Telco Customer Churn table, which is left out without this")
    parser.add_argument("--cache", type=Path, default=Path("build/compare-mlp"))
    parser.add_argument("names", nargs="*", metavar="TABLE")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", exceptions.ConvergenceWarning)
    print("| Table | Rows | Epochs | Cost | Default | 200 epochs | scikit-learn's MLP | Linear |\n" + "|---" * 8 + "|")
    for table in TABLES:
        if (table.name in options.names or not options.names) and (options.telco or table.source != "file:telco"):
            print(compare(table, options), flush=True)


if __name__ == "__main__":
    main()
