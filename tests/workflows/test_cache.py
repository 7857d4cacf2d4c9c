import os
import pickle
import zlib

import numpy as np
import pytest
from msgspec.structs import replace

from benchgui.domain import Calibration, Correction, Description, Probe, Role
from benchgui.project import Project
from benchgui.simulation import VirtualBench, simulate
from benchgui.workflows import cache
from benchgui.workflows.diagnosing import diagnose_sessions
from tests.making import CALIBRATION, PROVENANCE, add_session


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHGUI_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "cache"


def squares(numbers, **options):
    """The results, and the numbers that had to be worked out."""
    asked = []

    def compute(missing):
        asked.extend(missing)
        return (number**2 for number in missing)

    return list(cache.cached("square", numbers, lambda number: number, compute, **options)), asked


def test_only_what_is_new_is_worked_out():
    assert squares([1, 2]) == ([1, 4], [1, 2])
    assert squares([3, 2, 1, 4], keep=lambda square: square < 10) == ([9, 4, 1, 16], [3, 4])
    assert squares([3, 4]) == ([9, 16], [4])


def test_values_and_arrays_come_back(tmp_path):
    with Project.open(tmp_path / "p.bench", create=True) as project:
        session = add_session(project)
        result = session, project.read(session), np.float32(2), 1j
    list(cache.cached("k", [session], cache.samples_key, lambda _: [result]))
    [(again, recording, *numbers)] = cache.cached("k", [session], cache.samples_key, pytest.fail)
    assert (again, numbers) == (session, [2, 1j])
    np.testing.assert_array_equal(recording.samples, result[1].samples)


def test_each_change_to_the_samples_or_the_program_voids_a_result(tmp_path, monkeypatch):
    def is_new(session):
        token = os.urandom(8)
        return list(cache.cached("k", [session], cache.samples_key, lambda _: [token])) == [token]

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


def test_each_edit_voids_the_verdicts_that_depend_on_it_and_no_others(tmp_path, monkeypatch):
    def read_samples(self, session, start, stop, real=Project.read_samples):
        read.add(session.id)
        return real(self, session, start, stop)

    def judged_again():
        read.clear()
        diagnose_sessions(project)
        return set(read)

    def describe(number, **changes):
        project.describe({number: project.session(number).description.edited(**changes)})
        return judged_again()

    read, bench = set(), VirtualBench(load_percent=80)
    monkeypatch.setattr(Project, "read_samples", read_samples)
    with Project.open(tmp_path / "p.bench", create=True) as project:
        for seed, label in enumerate(("HM", "later")):
            take = simulate(bench, 4, 2000, seed=seed)
            calibration = Calibration.identity(take.channels)
            about = Description(label=label, load_percent=80, motor=bench.motor)
            project.add(take.samples, take.rate_hz, calibration, about, PROVENANCE)
        assert judged_again() == {1, 2}
        assert judged_again() == describe(2, notes="n", operator="o", name="other") == set()
        assert describe(2, speed_rpm=1475) == {2}
        assert describe(2, motor=replace(bench.motor, rotor_bars=28)) == {2}
        assert describe(2, motor=bench.motor) == set()
        project.recalibrate(
            {1: replace(calibration, probes=tuple(each.scaled(1.01) for each in calibration.probes))}
        )
        assert judged_again() == {1, 2}
        assert describe(1, label="no longer a reference") == {2}


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_spoilt_or_planted_file_is_worked_out_again_and_runs_nothing(folder, tmp_path):
    planted = pickle.dumps(MakesFolder(tmp_path / "ran"))
    squares([3])
    [path] = folder.iterdir()
    for data in (b"", path.read_bytes()[:-2] + b"\7.", zlib.crc32(planted).to_bytes(4) + planted):
        path.write_bytes(data)
        assert squares([3]) == ([9], [3])
    assert not (tmp_path / "ran").exists()


def test_the_cache_stays_within_its_size_and_may_be_missing(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 3 * cache._MIN_FILE_BYTES)
    squares(range(9))
    assert len(list(folder.iterdir())) == 3
    monkeypatch.setenv("BENCHGUI_HOME", str(folder.parent / "other"))
    (folder.parent / "other").mkdir()
    (folder.parent / "other" / "cache").touch()
    assert squares([2]) == ([4], [2])


def test_a_worker_process_finds_the_same_key_as_its_parent():
    probe = Probe("ia")
    assert cache.digest(probe) == cache.digest(pickle.loads(pickle.dumps(probe)))
    assert cache.digest(probe) != cache.digest(probe.scaled(2))
