"""oneDAL's exact search and k-means, through scikit-learn-intelex."""

from functools import partial
from importlib.metadata import version

from estimators import kmeans, search
from harness import main
from jobs import SEARCHES, STEPS
from sklearnex.cluster import KMeans
from sklearnex.neighbors import NearestNeighbors

NAME = f"oneDAL {version('scikit-learn-intelex')}"

if __name__ == "__main__":
    main(dict.fromkeys(SEARCHES, partial(search, NAME, NearestNeighbors)) | dict.fromkeys(STEPS, partial(kmeans, NAME, KMeans)))
