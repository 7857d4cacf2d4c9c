import os
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from msgspec.structs import replace

from benchgui.domain import Calibration, Correction, Description, Probe, ProjectError, Role, StudyError
from benchgui.project import Project
from benchgui.simulation import VirtualBench, simulate
from benchgui.workflows import cache, study
from benchgui.workflows.diagnosing import diagnose_sessions
from benchgui.workflows.session_tasks import session_key
from tests.making import CALIBRATION, PROVENANCE, add_session


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHGUI_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "cache"


def squares(numbers, passing_from=100):
    """The results, and the numbers that had to be worked out."""
    asked = []

    def compute(missing):
        asked.extend(missing)
        return (number**2 if number < passing_from else cache.Passing(number**2) for number in missing)

    return list(cache.cached(numbers, cache.digest, compute)), asked


def test_only_what_is_new_is_worked_out():
    assert squares([1, 2]) == ([1, 4], [1, 2])
    assert squares([3, 2, 1, 4], passing_from=4) == ([9, 4, 1, 16], [3, 4])
    assert squares([3, 4]) == ([9, 16], [4])


def test_values_and_arrays_come_back(tmp_path):
    with Project.open(tmp_path / "p.bench", create=True) as project:
        session = add_session(project)
        result = session, project.read(session), np.float32(2), 1j
    cache.fill_cache([session], session_key, lambda _: [result])
    [(again, recording, *numbers)] = cache.cached([session], session_key, pytest.fail)
    assert (again, numbers) == (session, [2, 1j])
    np.testing.assert_array_equal(recording.samples, result[1].samples)


def test_each_change_to_the_samples_or_the_program_voids_a_result(tmp_path, monkeypatch):
    def is_new(session):
        token = os.urandom(8)
        return list(cache.cached([session], session_key, lambda _: [token])) == [token]

    with Project.open(tmp_path / "p.bench", create=True) as project:
        session, other = add_session(project), add_session(project)
    first, second = CALIBRATION.probes
    calibrations = [
        replace(CALIBRATION, corrections=(Correction("reverse", (Role.IA,)),)),
        *(
            replace(CALIBRATION, probes=(replace(first, **change), second))
            for change in ({"factor": 2}, {"offset": 1}, {"role": Role.IB}, {"unit": "kA"}, {"name": "x"})
        ),
    ]
    grown = replace(session, segments=(replace(session.segments[0], sample_count=20_000),))
    changed = [session, other, grown, session.part(1, 2), session.part(2, 3)]
    assert all(map(is_new, changed + [replace(session, calibration=each) for each in calibrations]))
    assert not is_new(replace(session, id=99, description=session.description.edited(notes="n")))
    monkeypatch.setattr(cache, "__version__", "99")
    monkeypatch.setattr(cache, "_program", cache._program.__wrapped__)
    assert is_new(session)


@pytest.fixture
def project(tmp_path):
    bench = VirtualBench(load_percent=80)
    with Project.open(tmp_path / "p.bench", create=True) as opened:
        for seed, label in enumerate(("HM", "later")):
            take = simulate(bench, 4, 2000, seed=seed)
            about = Description(name=label, label=label, load_percent=80, motor=bench.motor)
            opened.add(take.samples, take.rate_hz, Calibration.identity(take.channels), about, PROVENANCE)
        yield opened


def baseline_of_the_second(project):
    return diagnose_sessions(project)[1].diagnosis.baseline_source


def test_each_edit_voids_the_verdicts_that_depend_on_it_and_no_others(project, monkeypatch):
    def read_samples(self, session, start, stop, real=Project.read_samples):
        read.append(session.id)
        return real(self, session, start, stop)

    def read_again():
        read.clear()
        diagnose_sessions(project)
        return sorted(read)

    def describe(number, **changes):
        project.describe({number: project.session(number).description.edited(**changes)})
        return read_again()

    def stator_change():
        return diagnose_sessions(project)[1].diagnosis.indicators["stator_change"].value

    read, motor, calibration = [], project.session(1).description.motor, project.session(1).calibration
    monkeypatch.setattr(Project, "read_samples", read_samples)
    assert read_again() == [1, 2]
    assert read_again() == describe(2, notes="n", operator="o", name="other") == []
    assert describe(2, speed_rpm=1475) == [2]
    assert describe(2, motor=replace(motor, rotor_bars=28)) == [2]
    assert describe(2, motor=motor) == []
    before, (first, *others) = stator_change(), calibration.probes
    project.recalibrate({1: replace(calibration, probes=(first.scaled(1.02), *others))})
    assert read_again() == [1]
    assert stator_change() > before + 0.5
    assert (describe(1, name="renamed"), baseline_of_the_second(project)) == ([], "renamed")
    assert (describe(1, label="no longer a reference"), baseline_of_the_second(project)) == ([], None)


def test_a_verdict_is_not_kept_while_its_reference_cannot_be_read(project, monkeypatch):
    def read_samples(self, session, start, stop, real=Project.read_samples):
        if session.id == 1:
            raise ProjectError("the network is down")
        return real(self, session, start, stop)

    with monkeypatch.context() as patch:
        patch.setattr(Project, "read_samples", read_samples)
        assert baseline_of_the_second(project) is None
    assert baseline_of_the_second(project) == "HM"


def test_a_session_that_cannot_be_read_is_tried_once_for_all_its_views(project, monkeypatch):
    def read_samples(self, session, start, stop):
        tried.append(session.id)
        raise ProjectError("the network is down")

    tried = []
    monkeypatch.setattr(Project, "read_samples", read_samples)
    with pytest.raises(StudyError, match="the network is down"):
        study.curves(project)
    assert sorted(tried) == [1, 2]


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_spoilt_or_planted_result_is_worked_out_again_and_runs_nothing(folder, tmp_path):
    planted = pickle.dumps(MakesFolder(tmp_path / "ran"))
    squares([3])
    for value, crc32 in (
        (pickle.dumps(8), 0),
        (b"", 0),
        ("text", 0),
        (planted, cache._checksum(cache.digest(3), planted)),
    ):
        with closing(sqlite3.connect(folder / "results.sqlite")) as connection, connection:
            assert connection.execute("UPDATE results SET value = ?, crc32 = ?", [value, crc32]).rowcount == 1
        assert squares([3]) == ([9], [3])
    assert not (tmp_path / "ran").exists()


def test_a_spoilt_database_is_made_anew(folder):
    squares([3])
    (folder / "results.sqlite").write_bytes(b"no database" * 1000)
    assert squares([3]) == squares([3]) == ([9], [3])
    assert squares([3]) == ([9], [])


def test_the_oldest_results_go_when_the_cache_is_full(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 2**20)
    for first in range(0, 1000, 50):
        cache.fill_cache(
            range(first, first + 50), cache.digest, lambda missing: [bytes(10_000)] * len(missing)
        )
    assert (folder / "results.sqlite").stat().st_size < 2 * 2**20
    assert squares([0, 999], passing_from=0) == ([0, bytes(10_000)], [0])


def test_without_a_place_for_it_results_are_worked_out_when_they_are_asked_for(folder):
    folder.parent.mkdir()
    folder.touch()
    cache.fill_cache([2], cache.digest, pytest.fail)
    assert squares([2]) == squares([2]) == ([4], [2])


def test_equal_inputs_have_one_key_however_they_were_made():
    probe = Probe("ia")
    assert cache.digest(probe) == cache.digest(pickle.loads(pickle.dumps(probe)))
    assert cache.digest(probe) != cache.digest(probe.scaled(2))
