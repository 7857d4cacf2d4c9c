"""Aiming the mouse at a plot."""

from PySide6.QtCore import QPointF


def position_of(view, x, y):
    """Where a point of the data is in the viewport."""
    return view.mapFromScene(view.view_box.mapViewToScene(QPointF(x, y)))
