"""Small networks for tests, and their twins in PyTorch."""

import itertools

import numpy as np
import pytest

import saddlescope
from saddlescope import Scene

torch = pytest.importorskip("torch")
KINDS = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU, "sigmoid": torch.nn.Sigmoid, "linear": torch.nn.Identity}
LOSSES = {
    "cross_entropy": lambda out, y: torch.nn.functional.cross_entropy(out, y.long()),
    "mse": lambda out, y: torch.nn.functional.mse_loss(out[:, 0], y),
    "sse": lambda out, y: torch.nn.functional.mse_loss(out[:, 0], y, reduction="sum"),
    "mae": lambda out, y: torch.nn.functional.l1_loss(out[:, 0], y),
    "huber": lambda out, y: torch.nn.functional.huber_loss(out[:, 0], y),
}
ADAM, GD = {"optimizer": "adam", "params": {"lr": 0.02}}, {"optimizer": "gd", "params": {"lr": 0.2}}


def scene_of(hidden=(6, 5), activation="tanh", loss="cross_entropy", features=3, rows=70, **more):
    random = np.random.RandomState(rows)
    x = random.standard_normal((rows, features))
    y = np.sin(2 * x[:, 0]) + x[:, -1]
    y = np.digitize(y, [-0.5, 0.5]) if loss == "cross_entropy" else y
    network = {"hidden": hidden, "activation": activation, "seed": 3}
    return Scene(data={"x": x, "y": y}, network=network, loss=loss, **{"runs": [ADAM, GD], "steps": 50} | more)


def model_of(scene):
    sizes = saddlescope.weights(scene, step=0).sizes
    kind = KINDS[scene.network.activation]
    layers = [part for pair in itertools.pairwise(sizes) for part in (torch.nn.Linear(*pair), kind())]
    return torch.nn.Sequential(*layers[:-1]).double()


def loss_of(scene, part=0):
    """Of flat weights, through a real torch.nn.Sequential."""
    model, rows = model_of(scene), scene.source.rows[part]
    x, y, shapes = torch.tensor(rows.features.T), torch.tensor(rows.y), dict(model.named_parameters())

    def loss(flat):
        parts = torch.as_tensor(flat).split([each.numel() for each in shapes.values()])
        weights = {name: own.view_as(like) for (name, like), own in zip(shapes.items(), parts, strict=True)}
        return LOSSES[scene.loss](torch.func.functional_call(model, weights, x), y)

    return loss
