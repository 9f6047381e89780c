"""Small learned models: networks, log-linear weights, and the training of both. Their files hold plain arrays."""

from harvester.learning.linear import fit_choices, fit_logistic
from harvester.learning.network import MissingSignalError, Network, load_networks, save_networks
from harvester.learning.odds import logit, sigmoid
from harvester.learning.training import Recipe, train_linear_network, train_network

__all__ = [
    "MissingSignalError",
    "Network",
    "Recipe",
    "fit_choices",
    "fit_logistic",
    "load_networks",
    "logit",
    "save_networks",
    "sigmoid",
    "train_linear_network",
    "train_network",
]
