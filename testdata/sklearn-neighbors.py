"""Writes sklearn-neighbors.json to standard output: scikit-learn's k-NN in each metric and with each of its weights."""
import json
import sys

import numpy as np
from sklearn import neighbors, preprocessing

K = 4
rng = np.random.default_rng(0)
x = (rng.normal(size=(72, 3)) * [1, 5, 0.3] + [0, 20, 1]).astype("float32").astype(float)
rows, queries = x[:60], np.vstack([x[60:], x[:2]])  # the last two queries are at a distance of 0 from a row
labels = rng.choice(list("abc"), len(rows))
targets = (rows @ [3, 1, -2] + rng.normal(size=len(rows))).round(3)
scaler = preprocessing.StandardScaler().fit(rows)
z, q = scaler.transform(rows), scaler.transform(queries)


def flat(values):
    return [float(f"{v:.9g}") for v in np.ravel(values)]


cases = []
for metric in "euclidean", "manhattan", "cosine":
    for weights in "uniform", "distance":
        classifier = neighbors.KNeighborsClassifier(K, metric=metric, weights=weights).fit(z, labels)
        regressor = neighbors.KNeighborsRegressor(K, metric=metric, weights=weights).fit(z, targets)
        distances, nearest = classifier.kneighbors(q)
        cases.append(dict(Metric=metric, Weights=weights, Neighbors=nearest.ravel().tolist(), Distances=flat(distances),
                          Probabilities=flat(classifier.predict_proba(q)), Labels="".join(classifier.predict(q)), Values=flat(regressor.predict(q))))
json.dump(dict(K=K, Rows=flat(rows), Labels="".join(labels), Targets=flat(targets), Queries=flat(queries), Cases=cases), sys.stdout, separators=(",", ":"))
print()
