"""What a caller in Python can rely on: the checks of HTTP, results that pickle, and answers that stay the same."""

import dataclasses
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import saddlescope
from saddlescope import InputError, Scene
from saddlescope.api.exports import to_json
from saddlescope.scene import Spec, resolve

SCENE = Scene(f="two_weights", steps=30, runs=[{"optimizer": "adam"}, {"recorded": {"x": [1, 2], "y": [1, 0.5]}}])
CALLS = {
    "paths": saddlescope.paths,
    "critical_points": saddlescope.critical_points,
    "surface": lambda scene: saddlescope.surface(scene, size=9),
    "probe": lambda scene: saddlescope.probe(scene, at=np.array([1, 2])),
    "basins": lambda scene: saddlescope.basins(scene, size=np.int64(9)),
    "sweep": lambda scene: saddlescope.sweep(scene, size=9),
    "tune": saddlescope.tune,
    "read_table": lambda _: saddlescope.read_table(b"a,b,c\n1,2,x\n3,4,y"),
}
PATH_FIELDS = ("x", "y", "loss", "grad_norm", "loss_steps", "evaluations", "verdict", "reason")


def contents(result):
    if isinstance(result, list):
        result = [{name: getattr(path, name) for name in PATH_FIELDS} for path in result]
    return to_json(result)


def wreck(value):
    """Change all that can be changed in place."""
    if isinstance(value, np.ndarray):
        value[...] = 7
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            wreck(item)
        value.clear()
    elif isinstance(value, saddlescope.Path):
        wreck([getattr(value, name) for name in PATH_FIELDS[:5]])
    elif dataclasses.is_dataclass(value):
        wreck(list(vars(value).values()))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_result_pickles_and_changing_it_changes_no_later_answer(call):
    expected = contents(call(SCENE))
    assert contents(pickle.loads(pickle.dumps(call(SCENE)))) == expected
    wreck(call(SCENE))
    assert contents(call(SCENE)) == expected


def test_changing_a_path_or_a_figure_changes_no_verdict_and_no_picture():
    scene = Scene(f="bowl", runs=[{"optimizer": "gd"}])
    (path,), before = saddlescope.paths(scene), saddlescope.figure(scene).to_json()
    path.x[:] = 1e9
    assert path.verdict == "minimum"
    saddlescope.figure(scene).update_traces(x=[0]).update_layout(xaxis_range=[0, 1])
    assert saddlescope.figure(scene).to_json() == before


def test_scenes_paths_and_errors_cross_a_process_pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert contents(pool.submit(saddlescope.paths, SCENE).result()) == contents(saddlescope.paths(SCENE))
        error = pool.submit(saddlescope.surface, SCENE, size=0).exception()
    assert (error.field, "at least 2" in str(error)) == ("size", True)


@pytest.mark.parametrize(
    ("function", "route", "options"),
    [
        (saddlescope.export, "export", {"format": "gif"}),
        (saddlescope.export, "export", {"format": "html", "theme": "blue"}),
        (saddlescope.figure, "picture", {"theme": "blue"}),
        (saddlescope.surface, "surface", {"size": 0}),
        (saddlescope.surface, "surface", {"size": 2.5}),
        (saddlescope.surface, "surface", {"size": 5_000}),
        (saddlescope.probe, "probe", {"at": [1, "a"]}),
        (saddlescope.probe, "probe", {"at": [1, 2, 3]}),
        (saddlescope.basins, "basins", {"work": -1}),
        (saddlescope.sweep, "sweep", {"over": [{"nmae": "lr"}]}),
    ],
)
def test_python_refuses_what_http_refuses_in_the_same_words(client, function, route, options):
    theirs = client.post(f"api/{route}", json={"f": "bowl"} | options).json()["error"]
    with pytest.raises(InputError) as ours:
        function(Scene(f="bowl"), **options)
    assert {"code": ours.value.code, "message": str(ours.value), "field": ours.value.field} == theirs


@pytest.mark.parametrize(
    "call",
    [
        lambda: saddlescope.export(SCENE, "gif"),
        lambda: saddlescope.paths(SCENE, loss_points=1),
        lambda: saddlescope.paths("himmelblau"),
        lambda: saddlescope.paths({"f": "x", "stpes": 3}),
        lambda: saddlescope.to_link(None),
        lambda: saddlescope.from_link(7),
        lambda: saddlescope.read_table(b"1,2", "dot"),
        lambda: saddlescope.read_table(bytes(65 << 20)),
    ],
)
def test_other_wrong_arguments_are_input_errors(call):
    with pytest.raises(InputError):
        call()


def test_a_spec_holds_only_what_was_said_and_a_scene_holds_everything():
    said = {"data": {"set": "houses"}, "runs": [{"optimizer": "Adam"}]}
    spec = Spec(**said)
    assert spec.model_dump(exclude_defaults=True, mode="json") == said
    scene = resolve(spec)
    assert scene == Scene(**said) == resolve(Spec(**scene.model_dump()))
    assert (scene.data.rows, scene.model, scene.steps, scene.runs[0].params["lr"]) == (40, "w*x + b", 200, 0.001)
    assert resolve(spec, suggest_rates=True).runs[0].params["lr"] > 0.01
    for numbers in (scene.runs[0].params, Scene(f="a*x", constants={"a": 2}).constants):
        with pytest.raises(TypeError):
            numbers["a"] = 3
