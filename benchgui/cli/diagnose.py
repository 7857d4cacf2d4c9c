"""`benchgui diagnose`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchgui.cli.file_options import FileOptions, file_options, mention_unused_nameplate
from benchgui.cli.output import clear_progress_bar, json_option, print_json, print_refusal, progress_bar
from benchgui.domain import BenchError, Progress

if TYPE_CHECKING:
    from benchgui.diagnosis import Diagnosis

_WIDTH = 100
_TEXT_COLUMN = 25
_COLOURS = {"healthy": "green", "fine": "green", "fault": "red", "faulty": "red", "inconclusive": "yellow"}

# A verdict with the JSON keys that say more of its source, or a refusal.
_Outcome = tuple["Diagnosis", dict[str, Any]] | BenchError


@click.command("diagnose")
@click.argument("paths", metavar="FILE...|PROJECT", nargs=-1, required=True, type=click.Path(path_type=Path))
@file_options
@click.option(
    "--baseline",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The same motor when healthy, at a like load, read with the same options.",
)
@click.option("--brief", is_flag=True, help="Print one line for each verdict.")
@json_option
def command(
    paths: tuple[Path, ...], options: FileOptions, baseline: Path | None, brief: bool, as_json: bool
) -> None:
    """Give a verdict, with its evidence, on each file or on each session of a project."""
    from benchgui.project.files import looks_like_a_project

    is_project = any(path.suffix.lower() == ".bench" for path in paths) or (
        len(paths) == 1 and looks_like_a_project(paths[0])
    )
    if is_project and len(paths) > 1:
        raise click.UsageError("give either files or one project")
    refused = False
    with progress_bar("Diagnosing") as progress:
        if is_project:
            outcomes = _of_project(paths[0], options, baseline, progress)
        else:
            outcomes = _of_files(paths, options, baseline, progress)
        for outcome in outcomes:
            clear_progress_bar()
            if isinstance(outcome, BenchError):
                print_refusal(outcome)
                refused = True
            elif as_json:
                print_json(outcome[0].to_dict() | outcome[1])
            else:
                click.echo(_headline(outcome[0]) if brief else "\n".join(_report(outcome[0])))
    if refused:
        raise SystemExit(1)
    if not is_project and options.motor is None:
        mention_unused_nameplate(paths)


def _of_files(
    paths: tuple[Path, ...], options: FileOptions, baseline: Path | None, progress: Progress
) -> Iterator[_Outcome]:
    from benchgui.workflows.diagnosing import diagnose_file, diagnose_files

    healthy = diagnose_file(baseline, options.choices, options.motor) if baseline else None
    for each in diagnose_files(paths, options.choices, options.motor, options.speed_rpm, healthy, progress):
        yield each if isinstance(each, BenchError) else (each, {})


def _of_project(
    path: Path, options: FileOptions, baseline: Path | None, progress: Progress
) -> Iterator[_Outcome]:
    from msgspec.structs import replace

    from benchgui.formats import ReadChoices
    from benchgui.project import Project
    from benchgui.workflows.diagnosing import diagnose_sessions

    if baseline or options.choices != ReadChoices():
        raise click.UsageError(
            "a project has its own rates, channels and baselines; only --motor and --speed-rpm apply"
        )
    given = {
        key: value
        for key, value in (("motor", options.motor), ("speed_rpm", options.speed_rpm))
        if value is not None
    }
    with Project.open_to_read(path) as project:
        sessions = [
            replace(each, description=replace(each.description, **given)) for each in project.sessions()
        ]
        if not sessions:
            click.echo(f"{path} has no sessions yet.", err=True)
        for session, diagnosis, _ in diagnose_sessions(project, sessions, progress):
            described = session.description
            yield (
                diagnosis,
                {"id": session.id, "label": described.label, "load_percent": described.load_percent},
            )


def _headline(diagnosis: "Diagnosis") -> str:
    source = " ".join(diagnosis.source.split()) + (" (simulated)" if diagnosis.simulated else "")
    return f"{click.style(source, bold=True)}: {click.style(diagnosis.summary, _COLOURS[diagnosis.verdict])}"


def _report(diagnosis: "Diagnosis") -> Iterator[str]:
    from benchgui.plots.diagnosis.words import operating_figures

    yield _headline(diagnosis)
    zones = diagnosis.zones.values()
    texts = [f"{zone.explanation} {zone.remedy}" for zone in zones]
    if len(set(texts)) == 1:
        yield _row("All zones", "not judged", texts[0])
    else:
        for zone, text in zip(zones, texts, strict=True):
            yield _row(zone.zone.heading, zone.status.replace("_", " "), text)
            for line in (line for finding in zone.findings for line in finding.lines):
                limit = "" if line.threshold_db is None else f", limit {line.threshold_db:.0f} dB"
                levels = f"{line.level_db:.1f} dB (noise {line.noise_floor_db:.0f} dB{limit})"
                yield _row("", "", f"· {line.label} at {line.frequency_hz:.2f} Hz: {levels}")
    for name, text, source in operating_figures(diagnosis):
        yield _row(name, "", f"{text} ({source})" if source else text)
    if diagnosis.baseline_source is not None:
        yield _row("Baseline", "", diagnosis.baseline_source)
    for heading, lines in (("Remarks", diagnosis.remarks), ("For more", diagnosis.would_add)):
        for index, text in enumerate(lines):
            yield _row("" if index else heading, "", text)
    yield ""


def _row(heading: str, status: str, text: str) -> str:
    start = f"  {heading:<11}{click.style(status, _COLOURS.get(status))}"
    start += " " * (_TEXT_COLUMN - len(click.unstyle(start)))
    return start + f"\n{' ' * _TEXT_COLUMN}".join(textwrap.wrap(text, _WIDTH - _TEXT_COLUMN))
