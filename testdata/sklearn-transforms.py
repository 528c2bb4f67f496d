"""Writes sklearn-transforms.json: python sklearn-transforms.py > sklearn-transforms.json"""

import json

import numpy as np
from sklearn import compose, neighbors, pipeline, preprocessing

rng = np.random.default_rng(25)
x = np.column_stack([rng.lognormal(3, 1.5, 82), rng.poisson(3, 82), rng.normal(0, 200, 82), rng.normal(size=82), rng.random(82) < 0.1])
x = np.round(x, 2).astype(np.float32).astype(np.float64)
y = np.round(x[:, 0] * np.sqrt(1 + x[:, 1]), 2)
rows, queries, targets = x[:70], x[70:], y[:70]
with_gaps = rows.copy()
with_gaps[::7, 0], with_gaps[3::23, 2] = np.nan, np.nan


def transformed(v):
    return np.column_stack([np.log(v[:, 0]), np.log1p(v[:, 1]), np.arcsinh(v[:, 2] / 5), v[:, 3:]])


def fitted(scaler, v):
    scaler.fit(v)
    return {"Offset": getattr(scaler, "center_", getattr(scaler, "mean_", None)).tolist(), "Span": scaler.scale_.tolist()}


steps = pipeline.make_pipeline(preprocessing.FunctionTransformer(transformed), preprocessing.RobustScaler(), neighbors.KNeighborsRegressor(4))
model = compose.TransformedTargetRegressor(steps, func=np.log, inverse_func=np.exp).fit(rows, targets)
results = {
    "Rows": np.round(rows, 2).ravel().tolist(),
    "Queries": np.round(queries, 2).ravel().tolist(),
    "Targets": targets.tolist(),
    "Scalings": {
        "robust": fitted(preprocessing.RobustScaler(), rows),
        "robust with gaps": fitted(preprocessing.RobustScaler(), with_gaps),
        "robust transformed": fitted(preprocessing.RobustScaler(), transformed(rows)),
        "standard transformed with gaps": fitted(preprocessing.StandardScaler(), transformed(with_gaps)),
    },
    "Predictions": model.predict(queries).tolist(),
}
print(json.dumps(results))
