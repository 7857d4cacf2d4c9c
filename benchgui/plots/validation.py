"""How well a model does on sessions that it was not trained on. Each plot says how they were split."""

import numpy as np

from benchgui.domain.messages import sentence
from benchgui.models.settings import MODEL_METHODS, SHORT_TITLES
from benchgui.plots.colouring import Colouring, session_tip
from benchgui.plots.palette import LabelStyles, nth_style
from benchgui.plots.spec import Axis, Bars, Curve, Image, Layer, Note, Plot, Points, Rule
from benchgui.workflows.study.results import MethodComparison, NoiseExperiment, NoisyProjection, Validation

_MAX_CHARACTERS_ACROSS = 64
# A bar's figure that the line of chance would strike through is set above that line.
_NOTE_HEIGHT_PERCENT = 12
_MAX_COUNTED_LABELS = 30
_AS_RECORDED_GAP_DB = 10
_BLUES, _YELLOW_TO_RED = "CET-L12", "CET-L18"


def confusion_plot(validation: Validation) -> Plot:
    """Rows are true labels. A cell's shade is its share of the row, and its number a count of sessions."""
    labels, counts = validation.labels, validation.confusion
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    edges = (-0.5, len(labels) - 0.5)
    right = np.eye(len(labels), dtype=bool)
    layers: list[Layer] = [
        Image(np.where(cells & (counts > 0), shares, np.nan), edges, edges, (-0.2, 1), colour_map=colours)
        for cells, colours in ((right, _BLUES), (~right, _YELLOW_TO_RED))
    ]
    if len(labels) <= _MAX_COUNTED_LABELS:
        for edge in np.arange(0.5, len(labels) - 1).tolist():
            layers += [Curve(np.array(edges), np.full(2, edge), colour="muted", opacity=0.25)]
            layers += [Curve(np.full(2, edge), np.array(edges), colour="muted", opacity=0.25)]
        for row, column in np.argwhere(counts):
            ink = "#FFFFFF" if shares[row, column] > 0.7 else "#1F2328"
            layers.append(Note(float(column), float(row), str(counts[row, column]), ink))
    across = down = labels
    if len(labels) * max(map(len, labels)) > _MAX_CHARACTERS_ACROSS:
        across = tuple(str(number) for number in range(1, len(labels) + 1))
        down = tuple(f"{label} ({number})" for label, number in zip(labels, across, strict=True))
    step = 1 + (len(labels) - 1) // _MAX_COUNTED_LABELS
    score = (
        f"Balanced accuracy {100 * validation.balanced_accuracy:.1f} %; {_chance_text(validation.chance)}."
    )
    noise = "" if validation.snr_db is None else f" Tested with noise at {validation.snr_db:g} dB SNR."
    return Plot(
        f"{MODEL_METHODS[validation.settings.method]}: {_count_text(validation)}",
        Axis("The model's answer", edges, tuple(enumerate(across))[::step]),
        Axis("True label", edges, tuple(enumerate(down))[::step], inverted=True),
        tuple(layers),
        validation.simulated,
        caption=f"{score} {_split_text(validation.split)}{noise}",
    )


def score_text(validation: Validation) -> str:
    return f"{_count_text(validation)}, for a balanced accuracy of {validation.score}"


def _chance_text(chance: float) -> str:
    return f"guessing gives {100 * chance:.1f} %"


def _count_text(validation: Validation) -> str:
    return f"{np.trace(validation.confusion):,} of {validation.confusion.sum():,} right"


def noise_plot(experiment: NoiseExperiment) -> Plot:
    """Recognition against SNR, with the noise growing to the right."""
    quietest_db = max((snr for snr in experiment.snrs_db if snr is not None), default=0.0)
    places = np.array(
        [quietest_db + _AS_RECORDED_GAP_DB if snr is None else snr for snr in experiment.snrs_db]
    )
    names = ("clean" if snr is None else f"{snr:g}" for snr in experiment.snrs_db)
    order = np.argsort(places)
    layers: list[Layer] = []
    for number, (method, accuracies) in enumerate(experiment.accuracy.items()):
        name, style, percent = MODEL_METHODS[method], nth_style(number), 100 * np.array(accuracies)
        tips = tuple(f"{name}: {value:.1f} %" for value in percent)
        # Later markers are smaller, so that methods that score the same all show.
        size_px = 7 + 3 * (len(experiment.accuracy) - 1 - number)
        layers.append(Curve(places[order], percent[order], "", style.colour, dashed=method != "fusion"))
        layers.append(Points(places, percent, name, *style, size_px=size_px, tips=tips))
    return Plot(
        "Recognition against noise",
        Axis("SNR of the tested sessions (dB)", None, tuple(zip(places.tolist(), names, strict=True)), True),
        Axis("Balanced accuracy (%)", (0, 104)),
        (*layers, Rule(100 * experiment.chance, "chance", "y")),
        experiment.simulated,
        caption=f"Trained on the sessions as recorded. {_split_text(experiment.split)}",
    )


def projection_plot(experiment: NoiseExperiment, projection: NoisyProjection, styles: LabelStyles) -> Plot:
    """The fusion paper's Figures 3 to 6: noisy sessions in a plane that was fitted without noise."""
    colouring = Colouring(experiment.sessions, styles)
    layers = []
    for rows, points, tested in (
        (projection.train, projection.train_points, False),
        (projection.test, projection.test_points, True),
    ):
        sessions = [experiment.sessions[row] for row in rows]
        for name, style, places in colouring.rows(sessions):
            tips = tuple(session_tip(sessions[place]) for place in places)
            x, y = points[places].T
            layers.append(Points(x, y, name, *style, size_px=10 if tested else 6, hollow=tested, tips=tips))
    axis = {"pca": "PC", "lda": "LD"}[projection.method]
    noise = "as recorded" if projection.snr_db is None else f"at {projection.snr_db:g} dB SNR"
    return Plot(
        f"{MODEL_METHODS[projection.method]}, tested {noise}",
        Axis(f"{axis} 1"),
        Axis(f"{axis} 2"),
        tuple(layers),
        experiment.simulated,
        caption="Filled: trained on. Hollow: tested.",
    )


def comparison_plot(comparison: MethodComparison) -> Plot:
    """Each method's balanced accuracy, with a point for each repeat."""
    methods = list(comparison.validations)
    places = np.arange(float(len(methods)))
    percents = [100 * comparison.scores(method) for method in methods]
    means = np.array([each.mean() for each in percents])
    layers: list[Layer] = [Bars(places, means), Rule(100 * comparison.chance, axis="y")]
    if len(percents[0]) > 1:
        layers.append(
            Points(np.repeat(places, len(percents[0])), np.concatenate(percents), "", "ink", size_px=5)
        )
    for place, each in zip(places.tolist(), percents, strict=True):
        top, chance = float(each.max()), 100 * comparison.chance
        height = chance if 0 < chance - top < _NOTE_HEIGHT_PERCENT else top
        layers.append(Note(place, height, f"{each.mean():.0f} %", anchor=(0.5, 1.1)))
    ticks = tuple(
        (place, SHORT_TITLES[method]) for place, method in zip(places.tolist(), methods, strict=True)
    )
    return Plot(
        "Methods compared",
        Axis("Method", (-0.6, len(methods) - 0.4), ticks),
        Axis("Balanced accuracy (%)", (0, 119)),
        tuple(layers),
        comparison.simulated,
        caption=f"{_split_text(comparison.split)} {sentence(_chance_text(comparison.chance))}",
    )


def _split_text(split: str) -> str:
    return f"Split: {split.rstrip('.')}."
