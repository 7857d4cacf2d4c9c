"""The base class of the settings forms, one for each kind of source."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from benchgui.instruments import SourceSettings
from benchgui.instruments.daq.sensors import Sensor
from benchgui.ui.acquisition.setup.probes import InputRow
from benchgui.ui.widgets.fields import Form


class SourceForm(Form):
    """Settings without a field in the form keep their value from the profile."""

    inputs_changed = Signal()
    refused = Signal(object)

    def value(self) -> SourceSettings:
        raise NotImplementedError

    def inputs(self) -> Sequence[InputRow]:
        """Return the inputs that need a probe. Only instruments have any."""
        return ()

    def set_sensor(self, name: str, sensor: Sensor) -> None:
        """Called when the user chooses a sensor for the input `name`."""
