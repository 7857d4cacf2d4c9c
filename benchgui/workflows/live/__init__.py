"""Analysis of the latest samples while the bench runs, outside the GUI thread."""

from benchgui.workflows.live.history import HISTORY_S, History, Traces
from benchgui.workflows.live.monitor import Analysis, AnalysisOutcome, Monitor

__all__ = ["HISTORY_S", "Analysis", "AnalysisOutcome", "History", "Monitor", "Traces"]
