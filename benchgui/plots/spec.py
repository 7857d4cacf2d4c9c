"""A plot as plain data. Nothing here needs Qt, so plots can be described in any thread or process."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from benchgui.domain import FloatArray

if TYPE_CHECKING:
    from benchgui.workflows.figures import Origin

Colour = str
"""`#rrggbb`, or a name in the theme: `ink`, `muted`, `faint`, `accent`, `good`, `warn`, `bad`, `baseline`."""
Range = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    label: str = ""
    """With its unit: "Frequency (Hz)"."""
    range: Range | None = None
    """What is in view at first; None fits the data."""
    ticks: tuple[tuple[float, str], ...] | None = None
    """For categories: a position and its text each."""
    inverted: bool = False
    clock: bool = False
    """Whether values are Unix seconds, to be shown as local dates and times."""
    on_screen: Literal["all", "numbers", "nothing"] = "all"
    """How much of the axis a small plot has room for. An export shows all of it."""
    zoomed: bool = False
    """Whether `range` is the user's zoom, which a figure keeps."""


@dataclass(frozen=True, eq=False)
class Curve:
    """A line. NaN in `y` leaves a gap. Long curves with rising `x` are thinned to the view as it changes."""

    x: FloatArray
    y: FloatArray
    name: str = ""
    """Layers that share a name share a legend entry; an empty name has none."""
    colour: Colour = "accent"
    dashed: bool = False
    opacity: float = 1.0
    dotted: bool = False
    """With `dashed`, the line is of dashes and dots."""


@dataclass(frozen=True, eq=False)
class Points:
    x: FloatArray
    y: FloatArray
    name: str = ""
    colour: Colour = "accent"
    symbol: str = "o"
    size_px: float = 9
    hollow: bool = False
    ids: tuple[int, ...] = ()
    """One per point, for points that can be hovered and selected."""
    tips: tuple[str, ...] = ()
    """One per point, shown on hover."""


@dataclass(frozen=True, eq=False)
class Bars:
    x: FloatArray
    height: FloatArray
    name: str = ""
    colour: Colour = "accent"
    width: float = 0.7


@dataclass(frozen=True, eq=False)
class Image:
    values: FloatArray
    """Shape (y, x); row 0 lies at the start of `y_range`."""
    x_range: Range
    y_range: Range
    """The outer edges of the first and last cells."""
    levels: Range
    label: str = ""
    """Of the colour bar, with its unit; an empty label leaves the bar out."""
    colour_map: str = "viridis"


@dataclass(frozen=True)
class Rule:
    """A straight line across the plot, at this `position` on the `axis` named."""

    position: float
    text: str = ""
    axis: Literal["x", "y"] = "x"
    colour: Colour = "muted"


@dataclass(frozen=True)
class Band:
    """A shaded stretch of the x axis."""

    start: float
    stop: float
    name: str = ""
    colour: Colour = "muted"
    outlined: bool = False
    """An outlined band lies over the curves, and any other behind them."""


@dataclass(frozen=True)
class Note:
    x: float
    y: float
    text: str
    colour: Colour = "ink"
    anchor: tuple[float, float] = (0.5, 0.5)
    """The point of the text that sits at (x, y): (0, 0) is its top left, (1, 1) its bottom right."""


Layer = Curve | Points | Bars | Image | Rule | Band | Note


@dataclass(frozen=True, eq=False)
class Plot:
    title: str = ""
    x: Axis = Axis()
    y: Axis = Axis()
    layers: tuple[Layer, ...] = ()
    simulated: bool = False
    """Whether any of the data is simulated; the plot then says so wherever it is shown."""
    legend: bool = True
    """Whether the legend is shown on screen. An export always shows it."""
    equal_scales: bool = False
    placeholder: str = ""
    """What to say when there are no layers."""
    caption: str = ""
    """What must be known to read the plot. Unlike the title, it is wrapped and never left out."""
    origin: "Origin | None" = None
    """How to draw it again from the project, so that a kept figure follows the data."""


LegendPlace = Literal["top", "bottom", "right", "panels", "none"]


@dataclass(frozen=True, eq=False)
class Figure:
    """Plots as the lettered panels of one picture, row by row."""

    panels: tuple[Plot, ...]
    columns: int = 1
    legend: LegendPlace = "top"
    """Where the shared legend goes; `panels` gives each its own."""
    title: str = ""
