"""Classical neural nets on any GPU, or on all the cores, as scikit-learn estimators.

An estimator that has the name of one of scikit-learn's also has its parameters and their meanings. The others have the settings of
the vkann command. `load` opens a model file of any kind. docs/python.md is the manual.
"""

from ._art import ARTMAPClassifier, FuzzyART
from ._density import KernelDensity
from ._display import Page, Picture
from ._errors import VkannWarning
from ._kmeans import KMeans
from ._library import VERSION, devices
from ._mlp import MLPClassifier, MLPRegressor
from ._model import Model, load
from ._neighbors import KNeighborsClassifier, KNeighborsRegressor, KNeighborsTransformer, NearestNeighbors
from ._parzen import ParzenClassifier, ParzenRegressor
from ._som import SelfOrganizingMap

__version__ = VERSION
__all__ = [
    "ARTMAPClassifier",
    "FuzzyART",
    "KMeans",
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "KNeighborsTransformer",
    "KernelDensity",
    "MLPClassifier",
    "MLPRegressor",
    "Model",
    "NearestNeighbors",
    "Page",
    "ParzenClassifier",
    "ParzenRegressor",
    "Picture",
    "SelfOrganizingMap",
    "VkannWarning",
    "devices",
    "load",
]
