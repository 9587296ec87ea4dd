"""The parts beside a model of many parameters or features: what it predicts at the playhead, and its curvature."""

from dataclasses import dataclass

import numpy as np

from saddlescope import limits
from saddlescope.analysis.batches import per_row
from saddlescope.analysis.progress import objective_of
from saddlescope.api.exercise import Curtain
from saddlescope.api.fits import data_of
from saddlescope.api.networks import AtStep, through, whole_trajectory
from saddlescope.api.operations import operation
from saddlescope.api.paths import check_runs
from saddlescope.arrays import Finite, Floats
from saddlescope.fitting.best import best_fit
from saddlescope.formula.rows import INPUTS
from saddlescope.networks.network import NetworkLoss
from saddlescope.pictures import predictions
from saddlescope.pictures.predictions import Prediction, Predictor
from saddlescope.plots.style import run_colors
from saddlescope.scene import Scene
from saddlescope.scene.parts import Place
from saddlescope.surfaces.objective import Objective
from saddlescope.surfaces.rows import scaling, target_scaling
from saddlescope.surfaces.spectrum import Spectrum, spectrum_at
from saddlescope.work import one_blas_thread

_SPECTRUM_WORK = 4e9


@dataclass(frozen=True, kw_only=True)
class Score:
    run: int
    step: int
    """The playhead, or the last step before it whose weights were kept."""
    loss: float
    test_loss: float | None
    accuracy: float | None
    test_accuracy: float | None
    plane_loss: float | None
    """Of a network: the loss at its place on the plane."""


@dataclass(frozen=True)
class ShownLearning:
    scores: list[Score]
    prediction: Prediction


@dataclass(frozen=True)
class ShownSpectrum:
    step: int
    parameters: int
    slope: float
    spectrum: Spectrum


@dataclass(frozen=True)
class ShownProgress:
    share: Finite


def _kept(scene: Scene, run: int, step: int | None) -> tuple[int, Floats]:
    last = Curtain.of(scene).last_step
    return whole_trajectory(scene, run).kept_before(last if step is None else min(step, last))


def _outputs(scene: Scene, parameters: Floats, features: Floats) -> Floats:
    """From features as the loss sees them. A model's one logit is that of the second class."""
    if scene.network:
        return scene.training.network.at(features).outputs(parameters)
    surface = scene.source.whole_surface
    assert surface.model
    columns = {name.name: column for name, column in zip(INPUTS, features, strict=False)}
    outputs = per_row(surface, [surface.model.checked_output], tuple(parameters), columns)
    return np.vstack([np.zeros(outputs.shape), outputs]) if scene.loss == "cross_entropy" else outputs


def _predictor(scene: Scene, parameters: Floats) -> Predictor:
    data, rows = data_of(scene), scene.source.raw_rows.training
    means, deviations = scaling(rows) if data.standardize else (0.0, 1.0)
    mean, deviation = target_scaling(rows) if data.standardize_y else (0.0, 1.0)
    return lambda features: mean + deviation * _outputs(scene, parameters, ((features.T - means) / deviations).T)


def _objectives(scene: Scene) -> list[Objective]:
    """Of the training rows, and of any that are held out."""
    if scene.network:
        return [each for each in (scene.training.network, scene.training.held_out) if each]
    whole = scene.source.whole_surface
    return [each for each in (whole, scene.source.held_out(whole)) if each]


def _guesses(scene: Scene, parameters: Floats, part: int) -> Floats:
    """The likeliest class of each training row, or with `part` 1 of each that is held out."""
    rows, objective = scene.source.rows[part], _objectives(scene)[part]
    assert rows
    own = isinstance(objective, NetworkLoss) and objective  # it has its rows laid out already
    outputs = own.outputs(parameters) if own else _outputs(scene, parameters, rows.features)
    return np.asarray(outputs.argmax(axis=0), float)


def _score(scene: Scene, run: int, playhead: int | None) -> Score:
    (step, parameters), objectives = _kept(scene, run, playhead), _objectives(scene)
    limits.check_work(2 * objectives[0].cost)
    losses = [each.loss(parameters) for each in objectives]
    accuracies = [
        float(np.mean(_guesses(scene, parameters, part) == rows.y.round())) if rows else None
        for part, rows in enumerate(scene.source.rows if scene.loss == "cross_entropy" else (None, None))
    ]
    plane = scene.training.surface if scene.network else None
    return Score(
        run=run,
        step=step,
        loss=losses[0],
        test_loss=losses[1] if scene.holdout else None,
        accuracy=accuracies[0],
        test_accuracy=accuracies[1],
        plane_loss=plane.loss(plane.plane.places_of(parameters)) if plane else None,
    )


def _pointed_at(scene: Scene, place: Place, step: int | None) -> Floats:
    if scene.network:
        return scene.training.projection.plane.weights_at(np.resize(place, 2))
    constants = through(scene, scene.show.focus, step).constants
    return np.array([*np.resize(place, len(scene.axes)), *(constants[name] for name in scene.train)])


def _prediction(scene: Scene, chosen: dict[str, Floats]) -> Prediction:
    """`chosen` has parameters for each colour. A picture that can show only one takes the last."""
    rows, classifies, held_out = scene.source.raw_rows, scene.loss == "cross_entropy", bool(scene.holdout)
    (color, parameters), features = list(chosen.items())[-1], len(rows.training.features)
    classes = scene.source.layout.sizes[-1] if scene.network else 2
    if features == 1 and classes <= 2:
        predictors = {color: _predictor(scene, each) for color, each in chosen.items()}
        return predictions.curves(rows, predictors, classifies=classifies)
    if not classifies:
        return predictions.agreement(rows, _predictor(scene, parameters), color)
    if features <= 2:
        return predictions.boundary(rows, _predictor(scene, parameters))
    judged, guesses = rows.held_out or rows.training, _guesses(scene, parameters, held_out)
    if data_of(scene).set == "digits":
        return predictions.wrong_digits(judged, guesses, held_out=held_out)
    return predictions.confusion(judged, guesses, classes, held_out=held_out)


@operation("shown/learning")
def shown_learning(scene: Scene, *, step: AtStep = None, pointer: Place | None = None) -> ShownLearning:
    """Each run's losses and accuracies at a step, and what the selected one predicts, or else the `pointer`'s place."""
    data_of(scene)
    if scene.network:
        _ = scene.training.projection  # it counts the work of all runs, unless that has been done
    else:
        check_runs(scene)
    shown, colors = [i for i, run in enumerate(scene.runs) if not run.hidden], run_colors(scene)
    order = sorted(shown, key=lambda i: i == scene.show.focus)
    chosen = {f"run{colors[i]}": _kept(scene, i, step)[1] for i in order}
    if pointer or not chosen:
        chosen["muted"] = _pointed_at(scene, pointer or scene.start or (0.0, 0.0), step)
    fit = None if scene.network or not Curtain.of(scene).lifted else best_fit(scene.source.whole_surface)
    with np.errstate(all="ignore"), one_blas_thread():
        prediction = _prediction(scene, ({predictions.BEST_COLOR: fit.place} if fit else {}) | chosen)
        return ShownLearning([_score(scene, i, step) for i in shown], prediction)


@operation("shown/spectrum", queue="search")
def shown_spectrum(scene: Scene, *, step: AtStep = None) -> ShownSpectrum:
    """The Hessian's eigenvalues at a step of the selected run, as far as a moment's work finds them."""
    kept, parameters = _kept(scene, scene.show.focus, step)
    objective = objective_of(scene.runner(scene.show.focus))
    with np.errstate(all="ignore"), one_blas_thread():
        slope = float(np.linalg.norm(objective.gradient(parameters)))
        return ShownSpectrum(kept, objective.dimension, slope, spectrum_at(objective, parameters, _SPECTRUM_WORK))


@operation("shown/progress")
def shown_progress(scene: Scene) -> ShownProgress:
    """How far this server has got with training a network's runs."""
    return ShownProgress(scene.training.progress)
