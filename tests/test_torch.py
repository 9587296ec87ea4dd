"""Users' own optimizers and models."""

import copy

import numpy as np
import pytest

import saddlescope
from saddlescope import InputError, Scene
from saddlescope.api.operations import OPERATIONS

torch = pytest.importorskip("torch")
from saddlescope.torch import landscape, record  # noqa: E402

nn = torch.nn


def test_a_recorded_optimizer_walks_with_its_built_in_twin():
    scene = Scene(f="beale", steps=80, runs=[{"optimizer": "adam", "params": {"lr": 0.05}}])
    run = record(scene, lambda params: torch.optim.Adam(params, lr=0.05))
    race = scene.model_copy(update={"runs": [*scene.runs, run]})
    ours, theirs = saddlescope.paths(saddlescope.from_link(saddlescope.to_link(race)))
    assert run.label == "Adam" and np.allclose([ours.x, ours.y], [theirs.x, theirs.y], rtol=0, atol=1e-12)


def test_an_optimizer_may_need_a_closure_or_second_derivatives():
    class Newton(torch.optim.Optimizer):
        def step(self, closure=None):
            (theta,) = self.param_groups[0]["params"]
            hessian = torch.stack([torch.autograd.grad(part, theta, retain_graph=True)[0] for part in theta.grad])
            theta.data -= torch.linalg.solve(hessian, theta.grad.detach())

    scene = Scene(f="rosenbrock", steps=12, runs=[{"optimizer": "newton"}])
    newton = record(scene, lambda params: Newton(params, {})).recorded
    assert np.allclose(newton.x, saddlescope.paths(scene)[0].x)
    searching = record(scene, lambda params: torch.optim.LBFGS(params, line_search_fn="strong_wolfe")).recorded
    assert (searching.x[-1], searching.y[-1]) == pytest.approx((1, 1), abs=1e-4)


def test_a_recording_ends_where_the_run_does():
    assert record({"f": "log(x)", "start": [1]}, lambda params: torch.optim.SGD(params, lr=2)).recorded.x == (1, -1)
    run = record({"f": "x^4+y^2", "start": (2, 1)}, lambda params: torch.optim.SGD(params, lr=9), as_matrix=True)
    assert saddlescope.paths({"f": "x^4+y^2", "runs": [run]})[0].verdict == "diverged"


class Awkward(nn.Module):
    """With batch norm, dropout, attention, a tied weight, a frozen one and one that is never used."""

    def __init__(self):
        super().__init__()
        self.first, self.second, self.frozen, self.unused = (nn.Linear(3, 3) for _ in range(4))
        self.second.weight = self.first.weight
        self.frozen.requires_grad_(False)
        self.norm, self.drop = nn.BatchNorm1d(3), nn.Dropout(0.3)

    def forward(self, x):
        h = self.drop(self.norm(self.first(x)).tanh())[None, None]
        return self.frozen(self.second(nn.functional.scaled_dot_product_attention(h, h, h)[0, 0]))


@pytest.fixture
def trained():
    torch.manual_seed(0)
    model, x, checkpoints = Awkward().double(), torch.randn(20, 3, dtype=torch.float64), []
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)

    def loss(model):
        return (model(x) - x.sin()).square().mean()

    for _ in range(12):
        optimizer.zero_grad()
        loss(model).backward()
        optimizer.step()
        checkpoints.append(copy.deepcopy(model.state_dict()))
    model.norm.eval()
    return model, loss, checkpoints


def condition_of(model):
    gradients = [None if each.grad is None else each.grad.tolist() for each in model.parameters()]
    values = {name: each.tolist() for name, each in model.state_dict().items()}
    return values, gradients, [each.training for each in model.modules()]


def test_a_models_plane_path_and_eigenvalues(trained):
    model, loss, checkpoints = trained
    before, scene = condition_of(model), landscape(model, loss, checkpoints=checkpoints[:-1], progress=False)
    assert condition_of(model) == before
    twin, flats, losses = copy.deepcopy(model).eval(), [], []
    moved = [each for each in twin.parameters() if each.requires_grad]
    for checkpoint in checkpoints[:-1]:
        twin.load_state_dict(checkpoint)
        flats.append(nn.utils.parameters_to_vector(moved).detach().numpy())
        losses.append(loss(twin).item())
    path, (_, sizes, directions) = scene.runs[0].recorded, np.linalg.svd(flats - np.mean(flats, axis=0))
    places = (flats - flats[-1]) @ directions[:2].T
    signs = np.sign(places[0] * [path.x[0], path.y[0]])
    assert path.loss == pytest.approx(losses) and np.allclose(places * signs, path.points.T)
    assert scene.grid.held == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum())

    with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
        slopes = torch.cat(
            [g.ravel() for g in torch.autograd.grad(loss(twin), moved, create_graph=True, materialize_grads=True)]
        )
    rows = [torch.autograd.grad(g, moved, retain_graph=True, materialize_grads=True) for g in slopes]
    right = np.linalg.eigvalsh([torch.cat([part.ravel() for part in row]).numpy() for row in rows])[::-1]
    assert scene.grid.eigenvalues == pytest.approx(right[:3], abs=0.01 * right[0])

    grid = np.array(scene.grid.loss)
    for i, j in np.random.RandomState(0).randint(65, size=(30, 2)):
        weights = flats[-1] + (signs * [scene.grid.x[i], scene.grid.y[j]]) @ directions[:2]
        nn.utils.vector_to_parameters(torch.tensor(weights), moved)
        assert grid[j, i] == pytest.approx(loss(twin).item(), abs=0.01 * np.ptp(grid))
    assert saddlescope.from_link(saddlescope.to_link(scene)) == scene


def test_without_checkpoints_the_plane_is_random_and_ctrl_c_harms_nothing(trained):
    model, loss, _ = trained
    before, calls = condition_of(model), []

    def interrupted(model):
        calls.append(model.first.weight.dtype)
        if len(calls) == 40:
            raise KeyboardInterrupt
        return loss(model)

    with pytest.raises(KeyboardInterrupt):
        landscape(model, interrupted, progress=False)
    assert condition_of(model) == before and set(calls) == {torch.float64}
    scene = landscape(model, loss, progress=False, eigenvalues=0, samples=100)
    assert scene.view == (-1, 1, -1, 1) and 81 <= scene.grid.samples <= 100
    assert scene.grid.loss[32][32] == pytest.approx(loss(model.eval()).item(), rel=1e-6)


def test_bad_input_is_named(trained):
    model, loss, checkpoints = trained
    for code, said in {
        "not_a_scalar_loss": {"loss": lambda model: 1.0},
        "bad_checkpoint": {"loss": loss, "checkpoints": [checkpoints[0], {"model": checkpoints[1]}]},
        "not_checkpoints": {"loss": loss, "checkpoints": checkpoints[0]},
    }.items():
        with pytest.raises(InputError) as caught:
            landscape(model, progress=False, **said)
        assert caught.value.code == code


GRID = {"grid": {"x": [0, 1, 3], "y": [0, 2], "loss": [[0, 1, 3], [4, 5, None]]}}


def test_a_grid_is_joined_by_straight_lines():
    (path,) = saddlescope.paths(GRID | {"runs": [{"recorded": {"x": [0.5, 2, 1, 2, -1], "y": [1, 0, 2, 1, 0]}}]})
    assert np.array_equal(path.loss, [2.5, 2, 5, np.nan, np.nan], equal_nan=True)
    for said, code in [
        (GRID | {"runs": [{"optimizer": "gd"}]}, "grid_needs_recordings"),
        ({"grid": GRID["grid"] | {"x": [0, 1]}}, "grid_shape"),
        ({"grid": GRID["grid"] | {"y": [2, 0]}}, "grid_order"),
    ]:
        with pytest.raises(InputError) as caught:
            saddlescope.paths(said)
        assert caught.value.code == code


@pytest.mark.parametrize("tab", ["points", "inspect", "step"])
def test_every_route_serves_a_grid_or_refuses_it(client, tab):
    show = {"tab": tab, "layers": ["arrows", "held_out"], "map": "basins", "chart": "both", "at": [1, 1]}
    body = GRID | {"runs": [{"recorded": {"x": [0, 1], "y": [1, 1]}}], "show": show}
    options = {"probe": {"at": [1, 1]}, "shown/probe": {"at": [1, 1]}, "export": {"format": "html"}}
    statuses = {
        each.name: client.post(f"api/{each.name}", json=body | options.get(each.name, {})).status_code
        for each in OPERATIONS
        if each.subject
    }
    assert set(statuses.values()) == {200, 422}, statuses
    assert {statuses[name] for name in ("surface", "paths", "picture", "chart", "export", "link", "describe")} == {200}
