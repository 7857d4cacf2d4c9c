import os
import sys

import psutil
import pytest

from benchgui import Project, build_demo, curves, measure
from benchgui.domain import no_progress
from benchgui.models.settings import ModelSettings
from benchgui.reports.contents.studies import run_studies
from benchgui.workflows import batches, study


@pytest.fixture(autouse=True)
def two_cores(monkeypatch, tmp_path):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setenv("BENCHGUI_HOME", str(tmp_path / "home"))


@pytest.fixture
def project(tmp_path):
    few = {"labels": ("HM", "2BB"), "loads_percent": (80,), "repeats": 4, "healthy_repeats": 4}
    with Project.open(build_demo(tmp_path / "a.bench", seconds=4, rate_hz=2000, **few)) as opened:
        yield opened


def workers_of_a_batch(count, **options):
    return set(batches.in_order(lambda *_: os.getpid(), range(count), no_progress, "", **options))


def test_many_items_go_to_processes_which_end_with_the_batch(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    workers = workers_of_a_batch(
        batches.MIN_ITEMS_FOR_PROCESSES, portable=True, imports_meanwhile=["colorsys"]
    )
    assert len(workers) <= 2 and os.getpid() not in workers
    assert not any(map(psutil.pid_exists, workers))
    assert "colorsys" in sys.modules


def test_a_few_items_or_work_that_cannot_be_sent_start_no_process():
    assert workers_of_a_batch(6, portable=True) == {os.getpid()}
    assert workers_of_a_batch(batches.MIN_ITEMS_FOR_PROCESSES) == {os.getpid()}


def test_processes_give_the_same_curves_and_measurements(project, tmp_path, monkeypatch):
    own_curves, own_rows = curves(project), measure(project)
    monkeypatch.setenv("BENCHGUI_HOME", str(tmp_path / "with no cache"))
    monkeypatch.setattr(batches, "MIN_ITEMS_FOR_PROCESSES", 2)
    monkeypatch.setattr(Project, "read_samples", pytest.fail)
    sent_curves, sent_rows = curves(project), measure(project)
    assert sent_curves.curves.values == pytest.approx(own_curves.curves.values)
    for sent, own in zip(sent_rows, own_rows, strict=True):
        assert sent.to_dict() == pytest.approx(own.to_dict())


def test_processes_give_the_same_answers_of_a_model(project, monkeypatch):
    def answers():
        return [each.to_dict() for each in study.predict_sessions(project, model, project.sessions())]

    model = study.fit_model(project, project.sessions(), ModelSettings())
    own = answers()
    monkeypatch.setattr("benchgui.workflows.study.predicting.MIN_FOR_PROCESSES", 2)
    monkeypatch.setattr(batches, "MIN_ITEMS_FOR_PROCESSES", 2)
    monkeypatch.setattr(Project, "read_samples", pytest.fail)
    assert answers() == list(map(pytest.approx, own))
    assert {each["label"] for each in own} == {"HM", "2BB"}


def test_a_report_keeps_its_studies_until_a_session_changes(project, monkeypatch):
    def labels():
        return run_studies(project, project.sessions(), no_progress).validations[0].labels

    assert labels() == ("2BB", "HM")
    with monkeypatch.context() as patch:
        patch.setattr(study, "validate", pytest.fail)
        assert labels() == ("2BB", "HM")
    broken = [each for each in project.sessions() if each.description.label == "2BB"]
    project.describe({each.id: each.description.edited(label="bars") for each in broken})
    assert set(labels()) == {"bars", "HM"}
