"""The checks that precede a diagnosis, the Diagnosis tab, and reports."""

import time

from benchgui.diagnosis.wiring import check_wiring
from benchgui.reports import ReportRequest, write_report
from benchgui.simulation import VirtualBench, simulate
from benchgui.workflows.demo import build_demo
from tests.benchmarks.measure import Row, best_time_s, command_time_s, forget_results
from tests.benchmarks.window import real_window, run_until, tab, timed_action

# Ten times the demo would fill 2.5 GB, so growth is measured on shorter sessions.
SHORT = {"seconds": 6, "rate_hz": 2000}


def run(scratch):
    yield from checks()
    demo = scratch / "demo.bench"
    build_demo(demo)
    size = "the demo: 120 sessions of 4 × 128,000"
    for suffix, state in (("pdf", "the first time"), ("html", "with the results kept")):
        elapsed_s = command_time_s("report", demo, scratch / f"demo.{suffix}")
        yield Row(f"Report as {suffix.upper()}, {state}", "command line", size, elapsed_s)
    one = ReportRequest(session_ids=(70,))
    elapsed_s = best_time_s(lambda: write_report(demo, scratch / "one.pdf", one), repeats=1)
    yield Row("Report as PDF", "API", "1 session", elapsed_s)
    yield from in_the_window(demo, size)
    for times in (1, 10):
        path, size = scratch / f"short{times}.bench", f"{120 * times:,} sessions of 4 × 12,000"
        build_demo(path, repeats=2 * times, healthy_repeats=10 * times, **SHORT)
        yield Row(
            "Report as PDF", "command line", size, command_time_s("report", path, path.with_suffix(".pdf"))
        )
    yield from in_the_window(path, size)


def checks():
    for seconds in (16, 160):
        recording = simulate(VirtualBench(), seconds)

        def check(recording=recording):
            check_wiring(recording)

        elapsed_s = best_time_s(check, repeats=9, clock=time.process_time)
        yield Row(
            "Quality and wiring checks", "API", f"4 × {recording.sample_count:,}", 1000 * elapsed_s, "ms"
        )


def in_the_window(path, size):
    forget_results()
    with real_window(path) as window:
        pages, workspace = tab(window, "Diagnosis"), window.workspace
        run_until(lambda: pages.settled)
        actions = {
            "Verdict on another session": lambda: workspace.select([workspace.sessions[-30].id]),
            "Table of all verdicts": lambda: pages.show_page("All verdicts"),
            "Trends": lambda: pages.show_page("Trends"),
        }
        for feature, action in actions.items():
            yield timed_action(feature, size, action, lambda: pages.settled)
