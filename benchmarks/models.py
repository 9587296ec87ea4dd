"""The picture of a user's own model, beside the loss-landscapes package where that is installed."""

import copy
import importlib.util

import numpy as np
import torch
from benchmarks.timing import once, row
from torch import nn

import saddlescope
import saddlescope.torch
from saddlescope.networks.directions import random_plane
from saddlescope.surfaces.surface import lattice
from saddlescope.torch.borrowed import ModelLoss

SIDE = 51


def trained_network():
    """A small convolutional one, on 500 of the digits."""
    torch.manual_seed(0)
    rows = saddlescope.Scene(data={"set": "digits", "rows": 500}, runs=[]).data.raw
    x, y = torch.tensor(rows.features.T).float().reshape(-1, 1, 8, 8), torch.tensor(rows.y).long()
    layers = [nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Conv2d(8, 16, 3), nn.ReLU()]
    model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(256, 10))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(100):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()
    return model.eval(), x, y


def main():
    model, x, y = trained_network()

    def loss(model):
        return nn.functional.cross_entropy(model(x), y)

    scenes = []
    whole = once(lambda: saddlescope.torch.landscape(model, loss, progress=False))
    ours = once(lambda: scenes.append(saddlescope.torch.landscape(model, loss, progress=False, eigenvalues=0)))
    twin = ModelLoss(copy.deepcopy(model), loss)
    plane = random_plane([tuple(each.shape) for each in twin.parameters], twin.flat(), seed=0)
    exact = np.array([twin.loss(plane.weights_at(place)) for place in lattice(scenes[0].view, SIDE)[1]])
    error = abs(saddlescope.surface(scenes[0], size=SIDE).loss.ravel() - exact).max() / np.ptp(exact)
    row("landscape: ms", ours, "with its eigenvalues", whole, "largest error, % of the range", 100 * float(error))
    if importlib.util.find_spec("loss_landscapes"):
        import loss_landscapes.metrics

        metric = loss_landscapes.metrics.Loss(nn.CrossEntropyLoss(), x, y)
        with torch.no_grad():
            peer = once(lambda: loss_landscapes.random_plane(model, metric, steps=SIDE, deepcopy_model=True))
        row("loss-landscapes: ms", peer, "times as long", peer / ours)
