"""A network's plane, and the picture of it."""

import numpy as np
import pytest

import saddlescope
from network_scenes import ADAM, GD, loss_of, scene_of, torch
from saddlescope import Scene, limits
from saddlescope.api.shown.ground import FINEST, ground_grid, shown_ground
from saddlescope.api.shown.runs import shown_paths


@pytest.mark.parametrize("plane", ["pca", "random", "hessian", "between"])
@pytest.mark.parametrize("case", [{}, {"loss": "sse", "hidden": (), "rows": 777}], ids=str)
def test_the_surface_is_exact_and_paths_are_projected(plane, case):
    scene = scene_of(**case, plane=plane, holdout=0.3, runs=[ADAM, ADAM | {"batch": 9}])
    found, grid = saddlescope.weights(scene, run=1, step=17), saddlescope.surface(scene, size=7)
    for part, ours in enumerate([grid.loss, grid.test_loss]):
        loss = loss_of(scene, part)
        right = [[loss(found.origin + x * found.u + y * found.v).item() for x in grid.x] for y in grid.y]
        assert np.allclose(ours, right, rtol=1e-10)
    path = saddlescope.paths(scene)[1]
    place = np.linalg.lstsq(np.column_stack([found.u, found.v]), found.weights - found.origin)[0]
    assert np.allclose([path.x[17], path.y[17]], place, atol=1e-9)
    assert path.loss[17] == pytest.approx(loss_of(scene)(found.weights).item(), rel=1e-10)
    assert grid.x[0] <= path.x.min() <= path.x.max() <= grid.x[-1]


def test_each_plane_is_what_its_name_says():
    def plane_of(name):
        return saddlescope.weights(scene_of(plane=name))

    scene = scene_of()
    steps = np.array([[saddlescope.weights(scene, run=run, step=step).weights for step in range(51)] for run in (0, 1)])
    points = steps.reshape(102, -1)
    _, sizes, directions = np.linalg.svd(points - points.mean(axis=0))
    assert np.allclose(abs(directions[:2] @ np.transpose([plane_of("pca").u, plane_of("pca").v])), np.eye(2), atol=1e-7)
    assert shown_paths(scene).plane.held == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum())

    random = plane_of("random")
    for direction in (random.u, random.v):
        for (own, _), (end, _) in zip(*map(scene.source.layout.layers, (direction, steps[0, -1])), strict=True):
            assert np.allclose(np.linalg.norm(own, axis=1), np.linalg.norm(end, axis=1))
    assert random.held < 0.2

    hessian = torch.autograd.functional.hessian(loss_of(scene), torch.tensor(steps[0, -1]), vectorize=True)
    vectors = np.linalg.eigh(hessian.numpy())[1]
    assert np.allclose(
        abs(np.array([plane_of("hessian").u @ vectors[:, -1], plane_of("hessian").v @ vectors[:, -2]])), 1
    )

    between = plane_of("between")
    for weights in (steps[0, 0], steps[0, -1], steps[1, -1]):
        offset = weights - between.origin
        assert np.allclose(offset, offset @ between.u * between.u + offset @ between.v * between.v)
    line = [loss_of(scene)(weights).item() for weights in np.linspace(steps[0, -1], steps[1, -1], 25)]
    assert shown_paths(scene_of(plane="between")).plane.barrier == pytest.approx(max(line) - max(line[0], line[-1]))


@pytest.mark.parametrize("runs", [[], [GD | {"params": {"lr": 0}}], [GD | {"params": {"lr": 1e300}}] * 2])
@pytest.mark.parametrize("plane", ["pca", "random", "hessian"])
def test_runs_that_span_no_plane_still_get_one(runs, plane):
    scene = scene_of(activation="relu", loss="mse", runs=runs, plane=plane)
    assert np.isfinite(saddlescope.surface(scene, size=5).loss).all()
    assert saddlescope.figure(scene).data[0].type == "contour"


def test_a_run_that_flies_off_leaves_the_plane_to_the_others():
    scene = scene_of(activation="linear", loss="mse", runs=[GD | {"params": {"lr": 5}}, ADAM])
    assert saddlescope.paths(scene)[0].verdict == "diverged"
    assert np.abs(scene.framed.view).max() < 20


def test_a_picture_that_the_budget_cuts_short_says_so(monkeypatch):
    scene = Scene(data={"set": "digits"}, runs=[], view=(-3, 3, -3, 3))
    assert shown_ground(scene, detail=FINEST).samples is None
    monkeypatch.setattr(limits.budget, "work", 60 * scene.drawn_surface.point_work)
    assert shown_ground(scene, detail=FINEST).samples == 25


@pytest.mark.parametrize(
    "said",
    [
        {"data": {"set": "spirals"}, "network": {"activation": "relu"}, "plane": "between"},
        {"data": {"set": "digits"}, "plane": "random", "steps": 100, "runs": [ADAM | {"batch": 64}]},
        {"data": {"set": "circles"}, "plane": "hessian"},
        {"data": {"set": "spirals"}, "network": {"hidden": [12] * 4, "activation": "relu"}, "plane": "hessian"},
        {"data": {"set": "wave", "rows": 5_000}},
        {"data": {"set": "outliers", "rows": 20_000}, "loss": "mae"},
        {"data": {"set": "houses", "rows": 20_000}},
    ],
    ids=str,
)
def test_the_sampled_picture_is_within_a_hundredth_of_its_range(said):
    scene = Scene(**said).framed
    grid, random = ground_grid(scene, FINEST)[0], np.random.RandomState(0)
    i, j = random.randint(len(grid.x), size=(2, 500))
    right = scene.drawn_surface.losses(np.column_stack([grid.x[i], grid.y[j]]))
    assert len(grid.x) == 129 and abs(grid.loss[j, i] - right).max() < 0.01 * np.ptp(grid.loss)
    assert grid.loss.min() >= 0
