"""Reading, importing and exporting. Large reads run in a process of their own, so that memory can be told."""

import subprocess
import sys
import threading
import time
from functools import partial
from itertools import count

import numpy as np
import psutil

from benchgui.domain.atomic import whole_file
from tests.benchmarks.measure import Row, best_time_s, command_time_s, peak_mb

RATE_HZ = 8000
ROLES = ["ia", "ib", "vab", "vbc"]


def signals(seconds, seed=0):
    times = np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    waves = np.sin(2 * np.pi * (50 * times - np.arange(4)[:, None] / 3)) * [[10], [10], [540], [540]]
    return times, waves + np.random.default_rng(seed).normal(0, 0.05, waves.shape)


def write_csv(path, seconds, seed=0):
    import polars as pl

    with path.open("wb") as file:
        for start in range(0, seconds, 100):
            times, waves = signals(min(100, seconds - start), seed + start)
            frame = pl.DataFrame({"time": start + times, **dict(zip(ROLES, waves, strict=True))})
            frame.write_csv(file, include_header=not start, float_precision=6)
    return path


def measure_reading(reader, path):
    """Runs in the child: seconds to import and read, the most memory held, and seconds to read again."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.005):
            peak[0] = max(peak[0], psutil.Process().memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    if reader == "polars":
        from polars import read_csv as read
    else:
        from benchgui import read
    read(path)
    elapsed_s = time.perf_counter() - start
    done.set()
    print(elapsed_s, max(peak[0], psutil.Process().memory_info().rss), best_time_s(partial(read, path), 5))


def large_csv(scratch):
    for seconds in (120, 1185):
        path = write_csv(scratch / "large.csv", seconds)
        runs = {"benchgui": [], "polars": []}
        for reader in [*runs] * 3:
            command = [sys.executable, "-m", __name__, reader, path]
            runs[reader].append([float(word) for word in subprocess.check_output(command).split()[:3]])
        (first_s, own_bytes, own_s), (peer_first_s, peer_bytes, peer_s) = np.min([*runs.values()], axis=1)
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        yield Row("read CSV", "API", size, own_s, "s", "polars.read_csv", peer_s)
        yield Row("read CSV, with the imports", "API", size, first_s, "s", "polars.read_csv", peer_first_s)
        yield Row(
            "read CSV, peak memory", "API", size, own_bytes / 1e6, "MB", "polars.read_csv", peer_bytes / 1e6
        )
    samples_mb = 8 * len(ROLES) * seconds * RATE_HZ / 1e6
    yield Row("read CSV, peak memory", "API", size, own_bytes / 1e6, "MB", "3 × the samples", 3 * samples_mb)
    path.unlink()


def small_csv(scratch):
    from benchgui import read

    path = write_csv(scratch / "small.csv", 5)
    peer = partial(np.loadtxt, path, delimiter=",", skiprows=1)
    yield Row(
        "read CSV", "API", "2 MB", best_time_s(partial(read, path)), "s", "numpy.loadtxt", best_time_s(peer)
    )
    script = [sys.executable, "-c", "import polars, sys; polars.read_csv(sys.argv[1]).describe()", path]
    peer_s = best_time_s(partial(subprocess.run, script, check=True))
    yield Row(
        "inspect",
        "command line",
        "2 MB",
        command_time_s("inspect", path, repeats=3),
        "s",
        "a Polars script",
        peer_s,
    )


def batches(scratch):
    from benchgui.ui.importing.dialog import ImportDialog
    from tests.benchmarks.window import real_window, run_until, timed_action

    for files in (120, 1200):
        folder, project, size = scratch / f"{files}", scratch / f"{files}.bench", f"{files} files of 1 s"
        folder.mkdir()
        for number in range(files):
            write_csv(folder / f"{number}.csv", 1, number)
        yield Row("import a folder", "command line", size, command_time_s("import", project, folder))
        for kind in ("csv", "mat", "tdms", "parquet"):
            elapsed_s = command_time_s("export", project, scratch / f"{files} out", "--format", kind)
            yield Row(f"export as {kind}", "command line", f"{files} sessions of 1 s", elapsed_s)
    with real_window() as window:
        window.projects.open(scratch / "window.bench", create=True)
        run_until(lambda: window.workspace.project is not None and window.workspace.idle)

        def previewed():
            dialog = window.findChild(ImportDialog)
            return dialog is not None and dialog.import_button.isEnabled()

        yield timed_action(
            "preview a folder", "120 files", partial(window.open_paths, [scratch / "120"]), previewed
        )
        start = window.findChild(ImportDialog).import_button.click
        yield timed_action(
            "import a folder", "120 files of 1 s", start, lambda: len(window.workspace.sessions) == 120
        )


def write_durably(path, content):
    with whole_file(path, overwrite=True) as temporary:
        temporary.write_bytes(content)


def long_session(scratch):
    from nptdms import TdmsFile
    from polars import read_parquet
    from scipy.io import loadmat

    from benchgui import read
    from benchgui.domain import Calibration, Description, Probe, Provenance, Role
    from benchgui.project import Project
    from benchgui.workflows.exporting import export_sessions

    calibration = Calibration(tuple(Probe(role, Role(role).unit, Role(role)) for role in ROLES))
    provenance, folders = Provenance(kind="virtual", source="sines", simulated=True), count()
    with Project.open(scratch / "long.bench", create=True) as project:
        session = project.add(signals(160)[1], RATE_HZ, calibration, Description(), provenance)

        def export(kind):
            return export_sessions(project, [session], scratch / f"long {next(folders)}", kind)[0]

        for kind, peer in (("mat", loadmat), ("tdms", TdmsFile.read), ("parquet", read_parquet)):
            yield Row(f"export as {kind}", "API", "160 s", best_time_s(partial(export, kind)))
            path = export(kind)
            own_s, peer_s = best_time_s(partial(read, path)), best_time_s(partial(peer, path))
            yield Row(f"read {kind}", "API", "160 s", own_s, "s", f"{peer.__qualname__} alone", peer_s)
        ten_times = project.add(np.tile(signals(160)[1], 10), RATE_HZ, calibration, Description(), provenance)
        export_long = partial(
            export_sessions, project, [ten_times], scratch / "longer", "mat", overwrite=True
        )
        for size, each in (("160 s", session), ("1600 s", ten_times)):
            (path,) = export_sessions(project, [each], scratch / size, "mat")
            own_s = best_time_s(partial(export_sessions, project, [each], path.parent, "mat", overwrite=True))
            disk_s = best_time_s(partial(write_durably, path, path.read_bytes()))
            yield Row("export as mat again", "API", size, own_s, "s", "writing as many bytes", disk_s)
        yield Row(
            "export as mat, peak memory", "API", "1600 s", peak_mb(export_long), "MB", "the samples", 409.6
        )


def other_programs_files(scratch):
    from nptdms import ChannelObject, TdmsFile, TdmsWriter
    from scipy.io import loadmat, savemat

    from benchgui import read

    times, waves = signals(160)
    variables = {"time": times, **dict(zip(ROLES, waves, strict=True))}
    savemat(scratch / "vectors.mat", variables)
    savemat(scratch / "compressed struct.mat", {"run": variables}, do_compression=True)
    with TdmsWriter(scratch / "1600 segments.tdms") as writer:
        for block in np.split(waves, 1600, axis=1):
            rows = zip(ROLES, block, strict=True)
            writer.write_segment([ChannelObject("Run", *row, {"wf_increment": 1 / RATE_HZ}) for row in rows])
    for name, peer in (
        ("vectors.mat", loadmat),
        ("compressed struct.mat", loadmat),
        ("1600 segments.tdms", TdmsFile.read),
    ):
        own_s, peer_s = (best_time_s(partial(reader, scratch / name)) for reader in (read, peer))
        yield Row(f"read {name}", "API", "160 s", own_s, "s", f"{peer.__qualname__} alone", peer_s)


def run(scratch):
    for rows in (large_csv, small_csv, other_programs_files, long_session, batches):
        yield from rows(scratch)


if __name__ == "__main__":
    measure_reading(*sys.argv[1:])
