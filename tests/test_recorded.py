import csv
import io

import numpy as np
import pytest

import saddlescope
from saddlescope import InputError, Scene
from saddlescope.api.tables import recorded_runs
from saddlescope.scene import read
from test_verdicts import CASES

WALK = {"x": [2, 1, 0.5, 0.25], "y": [-1, 0, 0.5, 0]}


def recording_of(path):
    return {"recorded": {"x": path.x, "y": path.y}}


@pytest.mark.parametrize(("f", "start", "lr", "steps", "verdict"), CASES)
def test_a_recording_of_a_run_gets_its_numbers_and_its_verdict(f, start, lr, steps, verdict):
    scene = Scene(f=f, start=start, steps=steps, runs=[{"optimizer": "gd", "params": {"lr": lr}}])
    (made,) = saddlescope.paths(scene)
    (again,) = saddlescope.paths(scene.model_copy(update={"runs": [recording_of(made)]}))
    np.testing.assert_allclose([again.loss, again.grad_norm], [made.loss, made.grad_norm], rtol=1e-12, atol=1e-300)
    assert (again.verdict, again.evaluations) == (verdict, None)


def test_it_may_bring_its_own_loss_and_is_never_cut():
    runs = [{"recorded": WALK | {"loss": [9, None, np.nan, 1]}}, {"recorded": WALK}, {"optimizer": "gd"}]
    own, plain, run = saddlescope.paths(Scene(f="x^2 + y^2", steps=1, runs=runs))
    assert (own.loss.tolist(), own.loss_steps.tolist(), own.x.tolist()) == ([9, 1], [0, 3], WALK["x"])
    assert (plain.loss.tolist(), len(run.x)) == ([5, 1, 0.5, 0.0625], 2)


def test_it_may_be_a_line_and_may_have_flown_off_on_the_way():
    assert Scene(f="x^2", runs=[{"recorded": {"x": [1, 0.5]}}]).axes == ("x",)
    flown = {"recorded": {"x": [1, 1e200, 0.5, 0.4], "y": [0] * 4}}
    assert saddlescope.paths(Scene(f="bowl", runs=[flown]))[0].verdict == "diverged"


def test_recordings_alone_give_the_start_and_the_steps():
    scene = Scene(f="(x - 20)^2 + y^2", runs=[{"recorded": {"x": [30, 25, 21], "y": [1, 1, 0]}}])
    assert (scene.start, scene.steps) == ((30, 1), 2) and scene.view[1] > 30


@pytest.mark.parametrize("steps", [3, 900])
def test_it_travels_in_a_link(steps):
    x, y, loss = np.random.default_rng(steps).normal(size=(3, steps)) * [[1], [1e-9], [1e30]]
    loss[1] = np.nan
    runs = [{"optimizer": "adam"}, {"recorded": {"x": x, "y": y, "loss": loss}, "label": "a&b=鞍", "color": 6}]
    scene = Scene(f="beale", runs=runs)
    assert saddlescope.from_link(saddlescope.to_link(scene)) == scene


def test_a_long_one_is_sent_once(client):
    whole = {
        "f": "bowl",
        "runs": [{"recorded": {"x": np.linspace(1, 0, 60_000).tolist(), "y": [0.123456789] * 60_000}}],
    }
    digest = client.post("api/describe", json=whole).json()["scene"]["runs"][0]["recorded"]["sha256"]
    brief = {"f": "bowl", "runs": [{"recorded": {"sha256": digest}}]}
    assert client.post("api/paths", json=brief).json() == client.post("api/paths", json=whole).json()
    assert client.post("api/paths", json=brief | {"runs": [{"recorded": {"sha256": "0" * 64}}]}).status_code == 409


@pytest.mark.parametrize(
    ("run", "field", "words"),
    [
        ({"recorded": {"x": [1, 2], "y": [1]}}, "runs.0.recorded.y", "2 values of x, but 1 of y"),
        ({"recorded": WALK | {"loss": [1]}}, "runs.0.recorded.loss", "1 of loss"),
        ({"recorded": {"x": [1, 2]}}, "runs.0.recorded", "1 coordinate"),
        ({"recorded": {"y": [1, 2]}}, "runs.0.recorded", "“x”"),
        ({"recorded": {"x": [], "y": []}}, "runs.0.recorded.x", "at least 1"),
        ({"recorded": {"x": [1, np.nan], "y": [1, 2]}}, "runs.0.recorded.x.1", "finite"),
        ({"recorded": WALK, "optimizer": "gd"}, "runs.0", "exactly one"),
        ({"recorded": WALK, "noise": 1}, "runs.0.noise", "not run again"),
        ({"recorded": WALK, "params": {"lr": 1}}, "runs.0.params", "not run again"),
    ],
)
def test_a_faulty_one_is_refused_by_name(run, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        read(Scene, {"f": "bowl", "runs": [run]})
    assert refusal.value.field == field


def test_what_needs_a_rule_says_so_and_the_race_goes_on_without_it():
    scene = Scene(f="bowl", runs=[{"recorded": WALK}, {"optimizer": "gd"}])
    for needs_a_rule in (saddlescope.basins, saddlescope.sweep):
        with pytest.raises(InputError, match="only its points"):
            needs_a_rule(scene)
    assert [entry.run for entry in saddlescope.tune(scene).leaderboard] == [1]


@pytest.mark.parametrize(
    "scene",
    [
        {"f": "two_weights", "runs": [{"optimizer": "gd", "label": "=a,b"}, {"optimizer": "adam", "label": "鞍"}]},
        {
            "f": "w^4",
            "runs": [{"optimizer": "gd", "params": {"lr": 5}, "label": "7"}, {"optimizer": "gd", "label": "8"}],
        },
        {"data": {"set": "line", "rows": 600_000}, "runs": [{"optimizer": "gd", "batch": 4, "label": "mine"}]},
    ],
)
def test_an_exported_csv_comes_back_as_the_same_runs(scene):
    scene = Scene(**scene, steps=40)
    exported = saddlescope.export(scene, "csv")
    found = recorded_runs(exported, **dict(zip(("across", "up"), scene.axes, strict=False)))
    runs = [{"label": run.label, "recorded": {"x": run.x, "y": run.y, "loss": run.loss}} for run in found.runs]
    assert saddlescope.read_table(exported).of_steps and not found.notes

    def without_norms(content):
        return [row[:-1] for row in csv.reader(io.StringIO(content.decode()))]

    assert without_norms(saddlescope.export(scene.model_copy(update={"runs": runs}), "csv")) == without_norms(exported)


@pytest.mark.parametrize(
    "text",
    [
        "2,-1\n1,0\n0.5,0.5",
        "Y;X\n-1;2\n0;1\n0,5;0,5",
        "My run\n\nIteration\ttheta_0\ttheta_1\tCost\n1\t2\t-1\t5\n2\t1\t0\t1\n3\t0.5\t0.5\t0.5\n",
        "step,lr,w0,w1,loss\n0,0.1,2,-1,5\n1,0.1,1,0,1\n2,0.1,0.5,0.5,1",
        ",a,b\n0,2,-1\n1,1,0\n2,0.5,0.5",
        "step,x,y\n2,0.5,0.5\n1,1,0\n0,2,-1",
        "步数,损失,w1,w2\n0,5,2,-1\n1,1,1,0\n2,0.5,0.5,0.5",
        "step,x,y\n0,2,-1\n1,1,0\n2,0.5,0.5\n3,nan,inf",
        "epoch,lr,train_loss,w1,w2\n0,0.1,5,2,-1\n1,0.1,1,1,0\n2,0.1,0.5,0.5,0.5",
        "k,f(x),slope,x1,x2\n0,5,9,2,-1\n1,1,8,1,0\n2,0.5,7,0.5,0.5",
        "nit,fun,x0,x1\n0,5,2,-1\n1,1,1,0\n2,0.5,0.5,0.5",
        "# x y\n2.0 -1.0\n1.0 0.0\n0.5 0.5",
        ",0,1\n0,2,-1\n1,1,0\n2,0.5,0.5",
        "0,1\n2.0,-1.0\n1.0,0.0\n0.5,0.5",
    ],
)
def test_steps_as_people_save_them(text):
    (run,) = recorded_runs(text.encode(), up="y").runs
    assert (run.x.tolist(), run.y.tolist()) == ([2, 1, 0.5], [-1, 0, 0.5])


def test_several_runs_in_one_table_and_what_is_wrong_with_one():
    def read_runs(text):
        return recorded_runs(text.encode(), up="y")

    mixed = read_runs("epoch,opt,x,y\n0,sgd,1,1\n0,adam,1,1\n10,sgd,2,2\n10,adam,3,3")
    assert [(run.label, run.x.tolist()) for run in mixed.runs] == [("sgd", [1, 2]), ("adam", [1, 3])]
    assert "don't rise by one" in str(mixed.notes[0])
    assert len(read_runs("step,x,y\n0,1,1\n1,2,2\n0,5,5\n1,6,6").runs) == 2
    for text, words in (("step,x,y\n0,1,1\n1,,2\n2,3,3", "Row 2"), ("step,loss\n0,1\n1,2", "2 column")):
        with pytest.raises(InputError, match=words):
            read_runs(text)
