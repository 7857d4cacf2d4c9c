from types import SimpleNamespace

from benchgui.domain import Description
from benchgui.plots.palette import LabelStyles, nth_style, session_colours

GREEN = "#009E73"


def labelled(*labels):
    return [SimpleNamespace(description=Description(label=label)) for label in labels]


def green_labels(styles):
    return [label for label in styles.labels if styles[label].colour == GREEN]


def test_only_the_healthy_label_is_green_however_late_it_comes():
    styles = LabelStyles(labelled(*(f"fault {number}" for number in range(30))))
    assert green_labels(styles) == []
    assert styles["Healthy"].colour == GREEN
    assert len({styles[label] for label in styles.labels}) == 31


def test_a_fault_that_a_project_stored_as_green_gives_way_and_other_faults_stay():
    stored = {"HM": 0, "1BB": 1, "2BB": 2, "3BB": 3}
    assert LabelStyles(labelled(*stored), stored).numbers == {"HM": 2, "1BB": 1, "2BB": 0, "3BB": 3}


def test_a_second_healthy_label_does_not_take_green_from_the_first():
    assert green_labels(LabelStyles(labelled("healthy", "HM"), {"HM": 2})) == ["HM"]


def test_overlaid_faults_and_groups_are_never_green():
    sessions = labelled(*["1BB"] * 24)
    colours = session_colours(sessions, LabelStyles(sessions))
    assert len(set(colours)) == 24
    assert GREEN not in colours + [nth_style(number).colour for number in range(24)]
