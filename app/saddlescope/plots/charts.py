"""The convergence chart as a Plotly figure."""

import numpy as np

from saddlescope.pictures.charts import Chart, ChartLine, Scale
from saddlescope.plots.ground import plain_layout
from saddlescope.plots.style import Figure, Theme, inert
from saddlescope.text import Message

_GAP = 0.08
_MOST_DOTS = 60


def _axis(title: Message, scale: Scale, theme: Theme) -> Figure:
    ends = np.log10([scale.low, scale.high]).tolist() if scale.log else [scale.low, scale.high]
    look = {"gridcolor": theme.colors["grid"], "zeroline": False, "exponentformat": "power"}
    return look | {"title": {"text": str(title)}, "type": "log" if scale.log else "linear", "range": ends}


def _trace(line: ChartLine, theme: Theme) -> Figure:
    return {
        "type": "scatter",
        "mode": "lines+markers" if len(line.x) <= _MOST_DOTS and not line.guide else "lines",
        "x": line.x.tolist(),
        "y": line.y.tolist(),
        "name": inert(f"{line.legend}: {line.note}" if line.note else line.legend),
        "line": {"color": theme.colors[line.color], "dash": line.dash, "width": 1.5 if line.guide else 2},
        "marker": {"size": 5},
    }


def charts_figure(charts: list[Chart], title: str, theme: Theme) -> Figure:
    """Side by side."""
    page, ink = theme.colors["page"], theme.colors["mark"]
    layout = plain_layout(theme) | {
        "title": {"text": inert(title), "x": 0.05},
        "font": {"color": ink, "size": 14},
        "paper_bgcolor": page,
        "plot_bgcolor": page,
        "template": {},
        "margin": {"l": 80, "r": 30, "t": 56, "b": 50},
        "showlegend": True,
        "legend": {"orientation": "h", "y": -0.16},
    }
    traces = []
    for i, chart in enumerate(charts):
        n, share = str(i + 1) * (i > 0), (1 + _GAP) / len(charts)
        domain = [i * share, min(1.0, (i + 1) * share - _GAP)]
        layout[f"xaxis{n}"] = _axis(chart.across, chart.x, theme) | {"domain": domain, "anchor": f"y{n}"}
        layout[f"yaxis{n}"] = _axis(chart.title, chart.y, theme) | {"anchor": f"x{n}"}
        place = {"xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": i == len(charts) - 1}
        traces += [_trace(line, theme) | place for line in chart.lines]
    return {"data": traces, "layout": layout}
