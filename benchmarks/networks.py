"""Networks against torch and JAX, all in double precision: a plane, its picture, and training."""

import itertools
import statistics

import jax
import jax.numpy as jnp
import numpy as np
import optax
import torch
from benchmarks.timing import once, row, side_by_side

import saddlescope
from saddlescope import cache
from saddlescope.api.shown.ground import FINEST, ground_grid
from saddlescope.surfaces import grids

jax.config.update("jax_enable_x64", True)
PLANES = [
    ((64, 32, 10), 1_667, "tanh"), ((784, 64, 10), 5_000, "relu"), ((784, 64, 64, 64, 10), 5_000, "relu"),
    ((2, 16, 16, 2), 400, "tanh"), ((20, 48, 24, 3), 3_000, "sigmoid"), ((100, 128, 5), 2_000, "tanh"),
]  # fmt: skip
TRAININGS = [
    ((2, 8, 8, 2), 200, "tanh"), ((2, 16, 16, 2), 400, "tanh"), ((64, 32, 10), 1_500, "tanh"),
    ((8, 24, 12, 3), 600, "relu"), ((30, 20, 4), 300, "sigmoid"),
]  # fmt: skip
STEPS, SIDE = 2_000, 51


def scene_of(sizes, rows, activation, steps):
    """Random features, with the classes that a random linear rule gives them."""
    random = np.random.RandomState(0)
    x = random.standard_normal((rows, sizes[0]))
    y = (x @ random.standard_normal((sizes[0], sizes[-1]))).argmax(axis=1)
    y[: sizes[-1]] = range(sizes[-1])
    network, runs = {"hidden": sizes[1:-1], "activation": activation}, [{"optimizer": "adam", "params": {"lr": 0.003}}]
    return saddlescope.Scene(data={"x": x, "y": y}, network=network, loss="cross_entropy", runs=runs, steps=steps), x, y


def torch_model(sizes, activation, weights):
    kind = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU, "sigmoid": torch.nn.Sigmoid}[activation]
    layers = [part for pair in itertools.pairwise(sizes) for part in (torch.nn.Linear(*pair), kind())]
    model = torch.nn.Sequential(*layers[:-1]).double()
    torch.nn.utils.vector_to_parameters(torch.tensor(weights), model.parameters())
    return model


def jax_loss(layers, activation, x, y):
    for i, (weights, biases) in enumerate(layers):
        x = (getattr(jax.nn, activation)(x) if i else x) @ weights.T + biases
    return optax.softmax_cross_entropy_with_integer_labels(x, y).mean()


def plane(sizes, rows, activation):
    scene, x, y = scene_of(sizes, rows, activation, steps=60)
    scene = scene.framed
    found, layout = saddlescope.weights(scene), scene.source.layout
    exact = saddlescope.surface(scene, size=SIDE)
    places = np.array([axis.ravel() for axis in np.meshgrid(exact.x, exact.y)]).T
    model, origin, u, v = (
        torch_model(sizes, activation, found.origin),
        *map(torch.tensor, (found.origin, found.u, found.v)),
    )
    inputs, targets = torch.tensor(x), torch.tensor(y)

    @torch.no_grad()
    def by_torch():
        for a, b in places:
            torch.nn.utils.vector_to_parameters(origin + a * u + b * v, model.parameters())
            torch.nn.functional.cross_entropy(model(inputs), targets).item()

    @jax.jit
    def compiled(places, basis, x, y):
        return jax.lax.map(lambda at: jax_loss(layout.layers(basis[0] + at @ basis[1:]), activation, x, y), places)

    given = [jnp.array(each) for each in (places, np.array([found.origin, found.u, found.v]), x, y)]
    assert np.allclose(compiled(*given), exact.loss.ravel(), rtol=1e-9)

    def picture():
        return grids.sampled_grid.__wrapped__(scene.drawn_surface, scene.view, 2_000, scene.view)

    ours, drawn, *peers = side_by_side(
        lambda: saddlescope.surface(scene, size=SIDE),
        picture,
        by_torch,
        lambda: compiled(*given).block_until_ready(),
        repeats=1,
    )
    grid, random = ground_grid(scene, FINEST)[0], np.random.RandomState(1)
    i, j = random.randint(len(grid.x), size=(2, 300))
    error = abs(scene.drawn_surface.losses(np.column_stack([grid.x[i], grid.y[j]])) - grid.loss[j, i]).max()
    ratios = min(peers) / ours, min(peers) / drawn
    row(name(sizes, rows, activation), *peers, ours, drawn, *ratios, 100 * error / np.ptp(exact.loss))
    return ratios


def training(sizes, rows, activation):
    scene, x, y = scene_of(sizes, rows, activation, STEPS)
    start, inputs, targets = scene.training.start, torch.tensor(x), torch.tensor(y)

    def ours():
        cache.forget()  # also the compiled code, unless a pass still holds it
        saddlescope.paths(scene.replaced())

    def by_torch():
        model = torch_model(sizes, activation, start)
        optimizer = torch.optim.Adam(model.parameters(), lr=0.003)
        for _ in range(STEPS):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(inputs), targets).backward()
            optimizer.step()

    def train(layers, x, y):
        optimizer = optax.adam(0.003)

        def step(carried, _):
            loss, slopes = jax.value_and_grad(jax_loss)(carried[0], activation, x, y)
            updates, state = optimizer.update(slopes, carried[1])
            return (optax.apply_updates(carried[0], updates), state), loss

        return jax.lax.scan(step, (layers, optimizer.init(layers)), length=STEPS)[1]

    given, compiled = (scene.source.layout.layers(jnp.array(start)), jnp.array(x), jnp.array(y)), jax.jit(train)
    with_compiling = once(lambda: compiled(*given).block_until_ready())
    own, by_torch_ms, by_jax = side_by_side(ours, by_torch, lambda: compiled(*given).block_until_ready(), repeats=3)
    ratios = by_torch_ms / own, with_compiling / own, by_jax / own
    row(name(sizes, rows, activation), by_torch_ms, with_compiling, by_jax, own, *ratios)
    return ratios


def name(sizes, rows, activation):
    return f"{'-'.join(map(str, sizes))}, {activation}, {rows:,} rows"


def means(ratios):
    row("Geometric mean", *map(statistics.geometric_mean, zip(*ratios, strict=True)))


def main():
    row("Training, ms", "torch", "JAX, compiling", "JAX, compiled", "Ours", "x torch", "x compiling", "x compiled")
    means([training(*case) for case in TRAININGS])
    row("Plane, ms", "torch", "JAX, compiled", "Exact", "Picture", "x, exact", "x, picture", "Error, %")
    means([plane(*case) for case in PLANES])
