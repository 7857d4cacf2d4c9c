"""`benchgui evaluate`: how well a method tells a project's labels apart."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchgui.cli.output import json_option, print_json, progress_bar
from benchgui.cli.project_options import project_argument
from benchgui.domain import StudyError
from benchgui.models.settings import MODEL_METHODS, ModelSettings

if TYPE_CHECKING:
    from benchgui.workflows.study import Validation


@click.command("evaluate")
@project_argument
@click.option(
    "--method",
    type=click.Choice(tuple(MODEL_METHODS), case_sensitive=False),
    default="auto",
    show_default=True,
)
@click.option(
    "--recipe",
    metavar="NAME",
    help="Another view: a preset such as current-derivative, a recipe saved in the project, or a YAML file.",
)
@click.option("--second-recipe", metavar="NAME", help="For two-stage, the view that sorts the faults.")
@click.option("--snr", "snr_db", type=float, metavar="DB", help="Add white noise to the sessions tested.")
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="For folds and noise."
)
@json_option
def command(
    project_path: Path,
    method: str,
    recipe: str | None,
    second_recipe: str | None,
    snr_db: float | None,
    seed: int,
    as_json: bool,
) -> None:
    """Score a method on sessions that it was not trained on."""
    if second_recipe and method != "two-stage":
        raise click.UsageError("--second-recipe is only for --method two-stage")
    from benchgui.project import Project
    from benchgui.workflows import study

    with Project.open_to_read(project_path) as project, progress_bar("Evaluating") as progress:
        first, second = (
            study.find_recipe(project, name) if name else None for name in (recipe, second_recipe)
        )
        settings = ModelSettings(method=method, recipe=first, second_recipe=second, seed=seed)
        try:
            validation = study.validate(project, project.sessions(), settings, snr_db, progress)
        except StudyError as error:
            raise StudyError(f"{project_path}: {error}") from None
    for flagged in validation.skipped:
        click.echo(f"left out: {flagged}", err=True)
    if as_json:
        print_json(_fields(validation))
    else:
        click.echo(_text(validation))


def _fields(validation: "Validation") -> dict[str, Any]:
    return {
        "method": validation.settings.method,
        "accuracy": validation.accuracy,
        "balanced_accuracy": validation.balanced_accuracy,
        "labels": validation.labels,
        "confusion": validation.confusion,
        "split": validation.split,
        "chance": validation.chance,
        "views": validation.views,
        "snr_db": validation.snr_db,
        "sessions": len(validation.sessions),
        "skipped": [{"id": each.session.id, "reason": each.reason} for each in validation.skipped],
        "simulated": validation.simulated,
        "remarks": validation.remarks,
    }


def _text(validation: "Validation") -> str:
    simulated = " (simulated)" if validation.simulated else ""
    noise = "" if validation.snr_db is None else f", tested at {validation.snr_db:g} dB SNR"
    labels = [" ".join(label.split()) for label in validation.labels]
    label_width = max(map(len, labels))
    cell = max(len(str(validation.confusion.max())), len(str(len(validation.labels)))) + 2
    lines = [
        f"{validation.settings.method} on {len(validation.sessions)} sessions{simulated}{noise}",
        f"Accuracy {validation.accuracy:.3f}, balanced {validation.balanced_accuracy:.3f} "
        f"(guessing gives {validation.chance:.3f})",
        f"Given: {', '.join(validation.views)}",
        f"Split: {validation.split}",
        *(f"Note: {remark}" for remark in validation.remarks),
        "",
        "Rows are the true labels, and columns the predicted ones.",
        " " * (label_width + 4) + "".join(f"{n:>{cell}}" for n in range(1, len(validation.labels) + 1)),
    ]
    for number, (label, row) in enumerate(zip(labels, validation.confusion, strict=True), 1):
        lines.append(f"{number:>3} {label:<{label_width}}" + "".join(f"{n or '.':>{cell}}" for n in row))
    return "\n".join(lines)
