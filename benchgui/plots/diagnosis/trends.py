"""One indicator of many sessions, over time or over load."""

from typing import Literal

import numpy as np

from benchgui.domain.wording import figure
from benchgui.plots.colouring import Colouring, session_tip
from benchgui.plots.palette import LabelStyles
from benchgui.plots.spec import Axis, Layer, Plot, Points, Rule
from benchgui.workflows.diagnosing import Trend

_TIME_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))


def trend_plot(trend: Trend, over: Literal["time", "load"], styles: LabelStyles) -> Plot:
    points = [point for point in trend.points if over == "time" or point.load_percent is not None]
    title = f"{trend.title}, over {over}"
    if not points:
        return Plot(title, placeholder="No session has a load: enter it, or give the motor's nameplate.")
    sessions = [point.session for point in points]
    if over == "load":
        x, x_label = np.array([point.load_percent for point in points]), "Load (%)"
    else:
        first = sessions[0].started_at
        x = np.array([(session.started_at - first).total_seconds() for session in sessions])
        unit, unit_s = next((each for each in _TIME_UNITS if x[-1] >= 2 * each[1]), _TIME_UNITS[-1])
        x, x_label = x / unit_s, f"Time since {first:%Y-%m-%d %H:%M} UTC ({unit})"
        # Files that state no time have that of their copying, and so seem to have been recorded all at once.
        if x[-1] * unit_s < sum(session.duration_s for session in sessions[:-1]) / 2:
            x, x_label = np.arange(1.0, len(sessions) + 1), "Session, in order (their times are unknown)"
            title = f"{trend.title}, by session"
    y = np.array([point.value for point in points])
    layers: list[Layer] = [
        Points(
            x[rows],
            y[rows],
            name,
            *style,
            size_px=8,
            ids=tuple(sessions[row].id for row in rows),
            tips=tuple(f"{session_tip(sessions[row])}\n{figure(y[row])} {trend.unit}" for row in rows),
        )
        for name, style, rows in Colouring(sessions, styles).rows(sessions)
    ]
    if trend.threshold is not None:
        layers.append(Rule(trend.threshold, "threshold", "y", "warn"))
    simulated = any(session.provenance.simulated for session in sessions)
    return Plot(title, Axis(x_label), Axis(f"Level ({trend.unit})"), tuple(layers), simulated)
