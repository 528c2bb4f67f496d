"""Prints scipy-linkage.json."""
import json

import numpy as np
from scipy.cluster import hierarchy

rng = np.random.default_rng(0)
scattered = (rng.normal(0, 1, (80, 3)) + rng.integers(0, 3, (80, 1)) * 3).astype("f")
tied = rng.integers(0, 4, (40, 3)).astype("f")
cases = []
for points in scattered, tied:
    tree = hierarchy.linkage(points, "average")
    cuts = {count: hierarchy.fcluster(tree, count, "maxclust").tolist() for count in (1, 2, 3, 5, 8, 13, 21, 38)}
    cases.append({"Points": [float(str(v)) for v in points.ravel()], "Heights": tree[:, 2].tolist(), "Cuts": cuts})
print(json.dumps(cases, separators=(",", ":")))
