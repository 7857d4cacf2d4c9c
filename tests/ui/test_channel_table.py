import pytest

from benchgui.domain import Probe
from benchgui.ui.widgets.channel_table import SessionChannels


@pytest.mark.parametrize("field", ["name", "unit", "factor", "offset"])
def test_what_was_being_typed_goes_with_its_channel(qtbot, field):
    table, probes = SessionChannels(), (Probe("first"), Probe("second"))
    qtbot.addWidget(table)
    table.set_probes(probes)
    with qtbot.waitActive(table):
        table.show()
        table.activateWindow()
    typed_in = getattr(table.rows[1], field)
    typed_in.setFocus()
    shown = typed_in.text()
    qtbot.keyClicks(typed_in, "2")
    with qtbot.assertNotEmitted(table.edited):
        table.set_probes(probes[:1])
        table.set_probes(probes)
    assert (table.probes, typed_in.text()) == (probes, shown)
