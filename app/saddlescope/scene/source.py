"""Where a scene's loss comes from: a formula, or a model or network on data."""

from dataclasses import dataclass, replace

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.formula.reader import Formula, read_formula
from saddlescope.networks.layout import Layout, layout_of
from saddlescope.networks.rates import network_rates
from saddlescope.scene import models
from saddlescope.scene.data import Data, GivenGrid, Network
from saddlescope.scene.rates import rates_of_all, suitable_rates
from saddlescope.scene.spec import Spec
from saddlescope.surfaces import gallery
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.landscape import landscape_of
from saddlescope.surfaces.losses import INPUT_NAMES, LossName, model_of
from saddlescope.surfaces.rows import Split
from saddlescope.surfaces.surface import Point, View


@dataclass(frozen=True, kw_only=True)
class Source:
    f: str | None
    data: Data | None
    grid: GivenGrid | None
    model: str | None
    network: Network | None
    loss: LossName | None
    holdout: float
    axes: tuple[str, ...]
    constants: dict[str, float]
    train: tuple[str, ...]

    @staticmethod
    def of(spec: Spec) -> "Source":
        return Source(**{name: getattr(spec, name) for name in Source.__annotations__})

    @property
    def entry(self) -> gallery.Entry | None:
        return gallery.find(self.f) if self.f else None

    @property
    def text(self) -> str:
        """The formula, or the model."""
        return entry.formula if (entry := self.entry) else self.f or self.model or ""

    @property
    def field(self) -> str:
        """The field of a scene that holds the text."""
        return "model" if self.data else "f"

    @property
    def readable(self) -> str:
        """The text as the reader of formulas takes it."""
        if not self.data:
            return self.text
        has_sigma = "sigma" in (*self.axes, *self.constants)
        return models.right_side(self.text, of_logits=self.loss == "cross_entropy", has_sigma=has_sigma)

    @property
    def inputs(self) -> dict[str, int]:
        """The names that stand for features, each with its feature's index."""
        if not self.data:
            return {}
        names, taken, count = self.data.names, (*self.axes, *self.constants), len(self.data.raw.features)
        if count > 1:
            return models.feature_names(self.text, min(count, limits.MODEL_FEATURES), names or (), taken)
        own = models.own_input(self.text, names[0] if names else None, taken)
        return dict.fromkeys((*INPUT_NAMES, own) if own else INPUT_NAMES, 0)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.inputs)

    @property
    def formula(self) -> Formula:
        return read_formula(self.readable, self.axes + self.columns, tuple(self.constants))

    @property
    def parameters(self) -> tuple[str, ...]:
        """All that runs move in a formula or a model."""
        return self.axes + self.train

    @property
    def raw_rows(self) -> Split:
        """Before any standardising."""
        if not self.data:
            raise InputError("needs_data", field="data")
        return self.data.split(self.holdout, scaled=False)

    @property
    def rows(self) -> Split:
        """As the loss sees them."""
        return self.data.split(self.holdout, scaled=True) if self.data else self.raw_rows

    def _surface_over(self, axes: tuple[str, ...]) -> FormulaSurface:
        graph, constants = self.formula.graph, tuple(self.constants.items())
        if not (self.data and self.loss):
            return FormulaSurface(landscape_of(graph, axes), constants)
        model = model_of(graph, self.loss, axes, tuple(self.inputs.items()))
        return FormulaSurface(landscape_of(model.total_loss, axes), constants, self.rows.training, model)

    @property
    def surface(self) -> FormulaSurface:
        """With constants that are trained, it is the slice in which the runs begin."""
        return self._surface_over(self.axes)

    @property
    def whole_surface(self) -> FormulaSurface:
        """Over all the parameters."""
        return self._surface_over(self.parameters)

    def held_out(self, surface: FormulaSurface) -> FormulaSurface | None:
        return replace(surface, rows=self.rows.held_out) if self.holdout else None

    @property
    def layout(self) -> Layout:
        assert self.network and self.data and self.loss
        rows = self.data.raw
        outputs = max(2, int(rows.y.max()) + 1) if self.loss == "cross_entropy" else 1
        return layout_of((len(rows.features), *self.network.hidden, outputs), self.network.activation, self.loss)

    def rates(self, view: View, start: Point) -> tuple[float, ...]:
        """Learning rates that suit the surface, for gallery.RACERS."""
        if self.network:
            return network_rates(self.layout, self.rows.training, self.network.seed)
        rates = entry.rates if (entry := self.entry) else suitable_rates(self.surface, view, start)
        if not self.train:
            return rates
        return rates_of_all(self.whole_surface, (*start, *(self.constants[name] for name in self.train)), rates)
