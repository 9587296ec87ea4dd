"""A network as a scene: what is refused, stored and exported."""

import pickle

import pytest

import saddlescope
from network_scenes import GD, scene_of
from saddlescope import InputError, Scene


@pytest.mark.parametrize("operation", ["critical_points", "lowest", "basins", "sweep", "tune", "best_fit"])
def test_nothing_of_a_slice_is_given_as_the_networks(operation):
    with pytest.raises(InputError, match=r"slice|network"):
        getattr(saddlescope, operation)(scene_of())


@pytest.mark.parametrize(
    ("said", "code", "field"),
    [
        ({"model": "w*x"}, "model_or_network", "network"),
        ({"start": [0, 0]}, "not_for_a_network", "start"),
        ({"loss": "cross_entropy"}, "not_a_class", "loss"),
        ({"network": {"hidden": [600, 600]}}, "too_many_weights", "network.hidden"),
        ({"network": {"hidden": [0]}}, "field_greater_than_equal", "network.hidden.0"),
        ({"plane": "between", "runs": [GD]}, "plane_needs_runs", "plane"),
        ({"holdout": 0.1}, "holdout_rows", "holdout"),
        ({"data": {"x": [[1, 2], [3]], "y": [0, 1]}}, "uneven_rows", "data.x"),
        ({"data": {"x": [[1, 2], [3, None]], "y": [0, 1]}}, "feature_value", "data.x"),
        ({"data": {"x": [[1, 2], [3, "a"]], "y": [0, 1]}}, "features_type", "data.x"),
        ({"data": {"set": "digits", "rows": 5000}}, "field_less_than_equal", "data.rows"),
        ({"runs": [{"recorded": {"x": [0], "y": [0]}}]}, "needs_two_parameters", "runs.0.recorded"),
        ({"runs": [{"rule": "theta = theta - hessian(theta)"}]}, "matrix_misused", "runs.0.rule"),
        ({"steps": 1_000_000}, "too_much_training", "steps"),
    ],
)
def test_bad_input_is_named(said, code, field):
    with pytest.raises(InputError) as caught:
        saddlescope.paths({"data": {"x": [[1, 2], [3, 5]], "y": [0.5, 1]}, "network": {}} | said)
    assert (caught.value.code, caught.value.field) == (code, field)
    assert "{" not in str(caught.value)


@pytest.mark.parametrize(
    "scene",
    [
        lambda: scene_of(plane="random", holdout=0.25, view=(-1, 1, -2, 2)),
        lambda: scene_of(hidden=(), loss="mse", features=1),
        lambda: Scene(data={"set": "digits"}, network={"hidden": [8], "activation": "relu", "seed": 7}),
        lambda: Scene(data={"x": [[1, 2]], "y": [3], "names": ["a;", "面积", "y"]}, network={}),
    ],
)
def test_links_files_and_pickles_hold_a_network(scene):
    scene = scene()
    assert saddlescope.from_link(saddlescope.to_link(scene)) == scene
    assert Scene(**scene.model_dump(mode="json")) == scene == pickle.loads(pickle.dumps(scene))


def test_exports():
    scene = scene_of(holdout=0.2, show={"plot": "3d", "layers": ["held_out"]})
    header, first = saddlescope.export(scene, "csv").decode("utf-8-sig").splitlines()[:2]
    assert header == "run,step,u,v,loss,grad_norm,test_loss"
    assert float(first.split(",")[-1]) == saddlescope.paths(scene)[0].test_loss[0]
    assert b'"critical_points":null' in saddlescope.export(scene, "json")
    assert b"of the paths' variance" in saddlescope.export(scene, "html").replace(b"\\u0027", b"'")
