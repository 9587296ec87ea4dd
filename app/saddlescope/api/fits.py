"""The best fit of a data scene, as numbers, as an equation and as a curve."""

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
from saddlescope.scene import Data, Scene
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.text import Message

_FEWEST_DIGITS = 6
_CURVE_POINTS, _CURVE_MARGIN = 301, 0.15
_STANDARDIZED = "@z"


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
    names: tuple[str, str]
    equations: list[str]
    """MathML. With standardised x: the fit in z, what z is, and the fit in x."""
    digits: int
    """With so many, the parameters give the curve."""
    x: FiniteFloats
    """Before any standardising."""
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
    fit = _found(scene.surface, standardized=standardized)
    return BestFit(dict(zip(scene.axes, fit.place.tolist(), strict=True)), fit.loss, fit.outcome, fit.condition)


def _column_names(data: Data) -> tuple[str, str]:
    return data.names or (
        (str(Message("page.area")), str(Message("page.price"))) if data.set == "houses" else ("x", "y")
    )


def _right_side(scene: Scene, surface: FormulaSurface, x: Node) -> Node:
    """The model as it was typed, with the values of the surface's best fit, and with `x` as its input."""
    place = _found(surface).place
    digits = digits_for(surface, place, _FEWEST_DIGITS)
    values = {axis: rounded(value, digits) for axis, value in zip(scene.axes, place, strict=True)}
    right = with_values(scene.source.formula.typed, scene.constants | values | dict.fromkeys(scene.source.columns, x))
    gives_a_logit = scene.loss == "cross_entropy" and not Problem.of(surface).model.typed_as_probability
    return apply("sigmoid", right) if gives_a_logit else right


def _standardizing(data: Data, surface: FormulaSurface) -> Node:
    problem, place = Problem.of(replace(surface, rows=data.raw)).strided(64), _found(surface).place
    mean, deviation = float(data.raw.x.mean()), float(data.raw.x.std())

    def curve_with(digits: int) -> Floats:
        z = (problem.x - rounded(mean, digits)) / rounded(deviation, digits)
        return replace(problem, x=z).predictions(place[None]).ravel()

    digits = faithful_digits(curve_with, _FEWEST_DIGITS)
    values = {"mean": rounded(mean, digits), "deviation": rounded(deviation, digits)}
    return with_values((named("x") - named("mean")) / named("deviation"), values)


def _is_found(surface: FormulaSurface) -> bool:
    return (fit := best.best_fit(surface)) is not None and fit.outcome == "found"


def same_curves(first: FormulaSurface, second: FormulaSurface) -> bool:
    """Whether the best fits to two versions of the same rows predict alike."""
    if not (_is_found(first) and _is_found(second)):
        return False
    a, b = (Problem.of(each).strided(64).predictions(_found(each).place[None]) for each in (first, second))
    return bool(abs(a - b).max() <= 1e-5 * np.ptp(a))


def _equations(scene: Scene, data: Data) -> list[str]:
    surface, (x_name, y_name) = scene.surface, _column_names(data)
    left, markups = column_markup(y_name), {"x": column_markup(x_name), _STANDARDIZED: "<mi>z</mi>"}
    if scene.loss == "cross_entropy":
        event = left if "=" in y_name else f"{left}<mo>=</mo><mn>1</mn>"
        left = f'<mi>P</mi><mo stretchy="false">(</mo>{event}<mo stretchy="false">)</mo>'
    if not data.standardize:
        return [equation(left, _right_side(scene, surface, named("x")), markups)]
    z, raw = _standardizing(data, surface), replace(surface, rows=data.raw)
    in_x = _right_side(scene, raw, named("x")) if same_curves(surface, raw) else _right_side(scene, surface, z)
    return [
        equation(left, _right_side(scene, surface, named(_STANDARDIZED)), markups),
        equation(markups[_STANDARDIZED], z, markups),
        equation(left, in_x, markups),
    ]


@operation("shown/fit")
def shown_fit(scene: Scene) -> ShownFit:
    """The best fit for the Fit tab."""
    data, surface, fit = data_of(scene), scene.surface, best_fit(scene)
    raw = replace(surface, rows=data.raw)
    place, shares = _found(surface).place, np.linspace(-_CURVE_MARGIN, 1 + _CURVE_MARGIN, _CURVE_POINTS)
    x, inputs = (rows.x.min() + (np.ptp(rows.x) or 1.0) * shares for rows in (data.raw, data.table))
    return ShownFit(
        fit=fit,
        only_minimum=surface.convex,
        changed_model=data.standardize and _is_found(raw) and not same_curves(surface, raw),
        names=_column_names(data),
        equations=_equations(scene, data),
        digits=digits_for(surface, place, fewest=3),
        x=x,
        curve=replace(Problem.of(surface), x=inputs).predictions(place[None])[0],
    )
