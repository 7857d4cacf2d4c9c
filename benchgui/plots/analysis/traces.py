"""Signals and their levels against time, with a plot for each quantity."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from benchgui.domain import InputError, Progress
from benchgui.domain.messages import sentence
from benchgui.domain.progress import each_with_progress
from benchgui.plots.palette import role_colour
from benchgui.plots.spec import Axis, Band, Colour, Curve, Layer, Plot, Rule
from benchgui.signals.thinning import interleaved
from benchgui.workflows.analysis.signals import Signal, settling_s, signals_of, usual_signal
from benchgui.workflows.analysis.sources import ViewSource
from benchgui.workflows.analysis.traces import Trace, level_traces, sample_traces
from benchgui.workflows.analysis.views import LevelsView, SignalsView, Span, TimeView, View

TIME_LABEL = "Time (s)"
# Over longer spans the cycles merge into bands, which have to show through each other.
_LONGEST_OPAQUE_S = 0.4
_MIN_STRIP_BIN_S, _MIN_STRIP_BINS = 0.025, 40


def time_range(sources: Sequence[ViewSource], span_s: Span) -> Span:
    """Return the span, with any open end replaced by the end of the samples."""
    first_s, last_s = (
        min(source.extent_s[0] for source in sources),
        max(source.extent_s[1] for source in sources),
    )
    return span_s[0] if span_s[0] > -math.inf else first_s, span_s[1] if span_s[1] < math.inf else last_s


def time_plots(
    view: TimeView, sources: Mapping[ViewSource, Colour], span_s: Span, columns: int, progress: Progress
) -> list[Plot]:
    """The phases of one source share a plot. Of several sources, each signal has its own."""
    range_s, overlaid = time_range(list(sources), span_s), len(sources) > 1
    is_dense = isinstance(view, SignalsView) and range_s[1] - range_s[0] > _LONGEST_OPAQUE_S
    lanes: dict[tuple[str, ...], list[tuple[ViewSource, Trace]]] = {}
    for source, own_progress in each_with_progress(list(sources), progress):
        for trace in _traces(source, view, range_s, columns, own_progress):
            signal = trace.signal
            shared = signal.role and signal.role.phase is not None and not (overlaid or view.apart)
            lanes.setdefault((signal.axis_label, "" if shared else signal.key), []).append((source, trace))
    if not lanes:
        raise InputError("none of the chosen signals was recorded here")
    marks = tuple(_marks(next(iter(sources)), view))
    plots: list[Plot] = []
    for lane in lanes.values():
        signal, opacity = lane[0][1].signal, 0.75 if is_dense and len(lane) > 1 else 1.0
        curves = []
        for source, (each, time_s, values, _) in lane:
            name, colour = (
                (source.name, sources[source]) if overlaid else (each.title, role_colour(each.role))
            )
            curves.append(
                Curve(time_s, values, name if overlaid or len(lane) > 1 else "", colour, opacity=opacity)
            )
        problem = next((trace.problem for _, trace in lane if trace.problem), "")
        plots.append(
            Plot(
                titled(signal.title if overlaid or len(lane) == 1 else "", view),
                Axis(TIME_LABEL, range_s),
                Axis(_axis_label(signal, view)),
                (*curves, *marks),
                any(source.simulated for source, _ in lane),
                legend=not (overlaid and plots),
                caption=sentence(f"left empty where {problem}") if problem else "",
            )
        )
    return plots


def overview_plot(source: ViewSource, columns: int) -> Plot:
    """Return one whole channel as a narrow plot, for navigation."""
    view = SignalsView(signals=(usual_signal(signals_of(source.channels)).key,))
    # Columns narrower than a cycle would beat with the wave, and draw a pattern that is not there.
    widest = max(_MIN_STRIP_BINS, int(source.extent_s[1] / _MIN_STRIP_BIN_S))
    bins = min(columns, widest) if len(source.stretches) == 1 else columns
    ((_, time_s, values, _),) = sample_traces(source, view, source.extent_s, bins)
    if bins < columns and len(time_s) > 2 and time_s[0] == time_s[1]:
        pairs = values[: len(values) // 2 * 2].reshape(-1, 2)
        even_s = np.linspace(*source.extent_s, 2 * columns)
        low, high = (np.interp(even_s, time_s[: pairs.size : 2], edge) for edge in np.sort(pairs).T)
        time_s, values = np.repeat(even_s, 2), interleaved(low, high)
    layers = (Curve(time_s, values, colour="faint"), *_marks(source, view))
    axes = Axis(TIME_LABEL, source.extent_s, on_screen="numbers"), Axis(ticks=())
    return Plot("", *axes, layers, legend=False)


def titled(name: str, view: View) -> str:
    """Return the name followed by the filter and operation that were applied."""
    title = ", ".join(filter(None, (name, str(view.filter or ""), view.operation)))
    return title if name else title[:1].upper() + title[1:]


def _traces(
    source: ViewSource, view: TimeView, range_s: Span, columns: int, progress: Progress
) -> list[Trace]:
    if isinstance(view, LevelsView):
        span_s = source.extent_s if source.session else range_s
        key = (view.signals, view.filter, view.operation)
        return source.remembered("levels", key, partial(level_traces, source, view, span_s, progress))
    if source.session is None:
        return sample_traces(source, view, range_s, columns, progress)
    # Half as much again on either side, so that a drag has something to show before the next read.
    margin_s = (range_s[1] - range_s[0]) / 2
    return sample_traces(source, view, (range_s[0] - margin_s, range_s[1] + margin_s), 2 * columns, progress)


def _axis_label(signal: Signal, view: TimeView) -> str:
    if isinstance(view, LevelsView) and not signal.steady:
        return f"{signal.quantity} ({f'{signal.unit} RMS'.strip()})"
    return signal.axis_label


def event_rules(source: ViewSource) -> list[Rule]:
    return [Rule(time_s, text, colour="warn") for time_s, text in source.markers()]


def _marks(source: ViewSource, view: TimeView) -> Iterator[Layer]:
    for (_, stop_s), (start_s, _) in itertools.pairwise(source.stretches):
        yield Band(stop_s, start_s, "not recorded", "bad")
    if unsettled_s := settling_s(view):
        for start_s, stop_s in source.stretches:
            reach_s = min(unsettled_s, (stop_s - start_s) / 2)
            yield Band(start_s, start_s + reach_s, "filter not settled")
            yield Band(stop_s - reach_s, stop_s, "filter not settled")
    yield from event_rules(source)
