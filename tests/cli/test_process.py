import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from benchgui.domain import Cancelled
from benchgui.project import Project
from benchgui.reports import write_report
from benchgui.workflows import batches
from tests.making import add_session, noise

NAME = "−45 dB 転子"
WORK_FOR_EVER = """
import os, time
from benchgui.domain import no_progress
from benchgui.workflows import batches

def work(item, progress):
    print(os.getpid(), flush=True)
    time.sleep(600)

os.cpu_count = lambda: 2
list(batches.in_order(work, range(1000), no_progress, "", portable=True))
"""


def test_output_that_is_redirected_on_windows_holds_any_text(tmp_path):
    with Project.open(tmp_path / "p.bench", create=True) as project:
        add_session(project, noise(9), name=NAME)
    command = [sys.executable, "-m", "benchgui", "diagnose", project.path]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, NAME in done.stdout.decode()) == (0, True)


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_workers_end_with_their_parent(end):
    with subprocess.Popen([sys.executable, "-c", WORK_FOR_EVER], stdout=subprocess.PIPE) as parent:
        try:
            assert int(parent.stdout.readline()) != parent.pid
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            getattr(parent, end)()
        try:
            # Its output ends only when the last process that shares it has gone.
            parent.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core gets no workers")
def test_a_report_cancelled_while_its_workers_diagnose_leaves_no_process(tmp_path, qtbot):
    def cancel_once_there_are_workers(fraction, activity):
        family[:] = [each for each in psutil.Process().children(recursive=True) if each not in before]
        if activity.startswith("Analysing") and len(family) > 3:
            raise Cancelled

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    with Project.open(tmp_path / "p.bench", create=True) as project, project.together():
        for _ in range(3 * batches.MIN_ITEMS_FOR_PROCESSES):
            add_session(project, noise(2000))
    before, family = psutil.Process().children(recursive=True), []
    with pytest.raises(Cancelled):
        write_report(project.path, tmp_path / "out.pdf", progress=cancel_once_there_are_workers)
    qtbot.waitUntil(lambda: not any(map(is_alive, family)), timeout=60_000)
    assert [path.name for path in tmp_path.iterdir()] == ["p.bench"]


def test_a_cancel_does_not_wait_for_busy_workers(monkeypatch):
    def work(item, progress):
        import time

        time.sleep(600 * (item >= batches._MAX_LOT))
        return os.getpid()

    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    results = batches.in_order(work, range(1000), lambda *_: None, "", portable=True)
    worker = next(results)
    results.close()
    assert not psutil.pid_exists(worker)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_unwinds_a_command(cli, monkeypatch, tmp_path):
    def terminated(*arguments, **options):
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        signal.raise_signal(signal.SIGTERM)

    with Project.open(tmp_path / "p.bench", create=True) as project:
        add_session(project, noise(9))
    monkeypatch.setattr(Project, "read_samples", terminated)
    assert cli("export", project.path, tmp_path / "out").exit_code == 143
    assert list((tmp_path / "out").iterdir()) == []
