"""The best fit of a data scene, as numbers, as an equation and as a curve."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from saddlescope import limits
from saddlescope.api.operations import operation
from saddlescope.arrays import Finite, FiniteFloats, Floats, rounded
from saddlescope.errors import InputError
from saddlescope.fitting import best
from saddlescope.fitting.digits import digits_for, faithful_digits
from saddlescope.fitting.equation import column_markup, equation, with_values
from saddlescope.fitting.problem import Problem
from saddlescope.formula.graph import Node, apply, named
from saddlescope.formula.typeset import name_markup
from saddlescope.scene import Data, Scene
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.rows import Rows, scaling
from saddlescope.text import Message

_FEWEST_DIGITS = 6
_CURVE_POINTS, _CURVE_MARGIN = 301, 0.15


@dataclass(frozen=True)
class BestFit:
    parameters: dict[str, Finite]
    """For standardised x, if the scene's is."""
    loss: float
    outcome: best.Outcome
    """Unless it is `found`, the parameters are only an example of a good fit."""
    condition: float | None
    """Of the Hessian there."""


@dataclass(frozen=True)
class ShownFit:
    fit: BestFit
    only_minimum: bool
    """Whether the model is linear, so that no better fit can have been missed."""
    changed_model: bool
    """Whether standardising has made it a model with another best curve."""
    names: tuple[str, ...]
    equations: list[str]
    """MathML. With standardised x: the fit in z, what z is, and the fit in x."""
    digits: int
    """With so many, the parameters give the curve."""
    x: FiniteFloats
    """Before any standardising. Empty with several features."""
    curve: Floats


def data_of(scene: Scene) -> Data:
    if not scene.data:
        raise InputError("needs_data", field="data")
    return scene.data


def _found(surface: FormulaSurface, *, standardized: bool = False) -> best.BestFit:
    limits.check_work(best.fitting_work(surface))
    if fit := best.best_fit(surface):
        return fit
    problem = Problem.of(surface)
    places = np.resize([0.7, 1.3, -0.7, -1.3, 1e3, -1e3, 1e-3, 0.7], (4, surface.dimension))
    undefined = np.isnan(problem.outputs(places)).all(axis=0)
    if not undefined.any():
        raise InputError("no_fit", field="model")
    row, code = int(np.argmax(undefined)), "no_fit_standardized" if standardized else "no_fit_at_row"
    raise InputError(code, field="model", row=row + 1, x=float(problem.x[row]))


@operation("best-fit")
def best_fit(scene: Scene) -> BestFit:
    """The parameters with the lowest loss on the data, wherever the view is."""
    standardized = data_of(scene).standardize
    if scene.network:
        raise InputError("needs_model", field="network")
    fit = _found(scene.source.whole_surface, standardized=standardized)
    return BestFit(
        dict(zip(scene.source.parameters, fit.place.tolist(), strict=True)), fit.loss, fit.outcome, fit.condition
    )


def _column_names(data: Data) -> tuple[str, ...]:
    """The features', and then the target's."""
    count = len(data.raw.features)
    if data.set == "houses":
        return data.names or (str(Message("page.area")), str(Message("page.price")))
    return data.names or (*(f"x{i + 1}" if count > 1 else "x" for i in range(count)), "y")


def _right_side(scene: Scene, surface: FormulaSurface, features: Mapping[int, Node]) -> Node:
    """The model as it was typed, with the values of the surface's best fit, and with these as its inputs."""
    place = _found(surface).place
    digits = digits_for(surface, place, _FEWEST_DIGITS)
    values = {name: rounded(value, digits) for name, value in zip(surface.landscape.axes, place, strict=True)}
    inputs = {name: features[index] for name, index in scene.source.inputs.items() if index in features}
    right = with_values(scene.source.formula.typed, scene.constants | values | inputs)
    gives_a_logit = scene.loss == "cross_entropy" and not Problem.of(surface).model.typed_as_probability
    return apply("sigmoid", right) if gives_a_logit else right


def _standardizing(raw: Rows, surface: FormulaSurface, index: int, x: Node) -> Node:
    """Of one feature."""
    problem, place = Problem.of(surface).strided(64), _found(surface).place
    unscaled = Problem.of(replace(surface, rows=raw)).strided(64)
    mean, deviation = (float(each[index]) for each in scaling(raw))

    def curve_with(digits: int) -> Floats:
        features = np.vstack([problem.x, problem.further])
        features[index] = ([unscaled.x, *unscaled.further][index] - rounded(mean, digits)) / rounded(deviation, digits)
        return replace(problem, x=features[0], further=features[1:]).predictions(place[None]).ravel()

    digits = faithful_digits(curve_with, _FEWEST_DIGITS)
    values = {"mean": rounded(mean, digits), "deviation": rounded(deviation, digits)}
    return with_values((x - named("mean")) / named("deviation"), values)


def _is_found(surface: FormulaSurface) -> bool:
    return (fit := best.best_fit(surface)) is not None and fit.outcome == "found"


def same_curves(first: FormulaSurface, second: FormulaSurface) -> bool:
    """Whether the best fits to two versions of the same rows predict alike."""
    if not (_is_found(first) and _is_found(second)):
        return False
    a, b = (Problem.of(each).strided(64).predictions(_found(each).place[None]) for each in (first, second))
    return bool(abs(a - b).max() <= 1e-5 * np.ptp(a))


def _equations(scene: Scene, data: Data) -> list[str]:
    source, (*x_names, y_name) = scene.source, _column_names(data)
    surface, left = source.whole_surface, column_markup(y_name)
    used = sorted({index for name, index in source.inputs.items() if name in source.formula.names} or {0})
    x, z = ({i: named(f"@{letter}{i}") for i in used} for letter in "xz")
    markups = {x[i].name: column_markup(x_names[i]) for i in used}
    markups |= {z[i].name: name_markup(f"z{i + 1}" if len(x_names) > 1 else "z") for i in used}
    if scene.loss == "cross_entropy":
        event = left if "=" in y_name else f"{left}<mo>=</mo><mn>1</mn>"
        left = f'<mi>P</mi><mo stretchy="false">(</mo>{event}<mo stretchy="false">)</mo>'
    if not data.standardize:
        return [equation(left, _right_side(scene, surface, x), markups)]
    raw = replace(surface, rows=source.raw_rows.training)
    scaled = {i: _standardizing(source.raw_rows.training, surface, i, x[i]) for i in used}
    in_x = _right_side(scene, raw, x) if same_curves(surface, raw) else _right_side(scene, surface, scaled)
    return [
        equation(left, _right_side(scene, surface, z), markups),
        *(equation(markups[z[i].name], scaled[i], markups) for i in used),
        equation(left, in_x, markups),
    ]


@operation("shown/fit")
def shown_fit(scene: Scene) -> ShownFit:
    """The best fit for the Fit tab."""
    data, fit, source = data_of(scene), best_fit(scene), scene.source
    surface, both = source.whole_surface, (source.raw_rows.training, source.rows.training)
    raw = replace(surface, rows=both[0])
    points = _CURVE_POINTS if len(data.raw.features) == 1 else 0
    place, shares = _found(surface).place, np.linspace(-_CURVE_MARGIN, 1 + _CURVE_MARGIN, points)
    x, inputs = (rows.x.min() + (np.ptp(rows.x) or 1.0) * shares for rows in both)
    return ShownFit(
        fit=fit,
        only_minimum=surface.convex,
        changed_model=data.standardize and _is_found(raw) and not same_curves(surface, raw),
        names=_column_names(data),
        equations=_equations(scene, data),
        digits=digits_for(surface, place, fewest=3),
        x=x,
        curve=Problem.of(surface).at([Problem.of(surface).model.prediction], place[None], inputs)[0][0].copy(),
    )
