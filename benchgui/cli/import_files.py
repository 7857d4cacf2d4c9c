"""`benchgui import`."""

from pathlib import Path

import click

from benchgui.cli.file_options import FileOptions, file_options, mention_unused_nameplate
from benchgui.cli.output import print_refusal, progress_bar
from benchgui.cli.project_options import project_argument
from benchgui.domain import InputError, Motor


@click.command("import")
@project_argument
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@click.option("--label", metavar="TEXT", help="The condition, such as healthy.")
@click.option(
    "--label-from",
    type=click.Choice(["folder", "file", "prefix"]),
    help="Label each session with its folder's name, its file's name, or that name's first word.",
)
@click.option("--load", "load_percent", type=float, metavar="PERCENT", help="Of the rated load.")
@click.option("--group", metavar="TEXT", help="The sitting that the files were recorded in.")
@click.option("--notes", metavar="TEXT")
@click.option("--again", is_flag=True, help="Import also the files that the project has already.")
@file_options
def command(
    project_path: Path,
    paths: tuple[Path, ...],
    label: str | None,
    label_from: str | None,
    load_percent: float | None,
    group: str | None,
    notes: str | None,
    again: bool,
    options: FileOptions,
) -> None:
    """Add files, or folders of them, to a project, which is made if need be."""
    from benchgui.workflows.importing import ImportPlan, find_files, import_into, usual_label_source

    given = {
        "label": label,
        "load_percent": load_percent,
        "group": group,
        "notes": notes,
        "speed_rpm": options.speed_rpm,
        "motor": options.motor,
    }
    files, refused = [], False
    for path in paths:
        try:
            files += find_files([path])
        except InputError as refusal:
            print_refusal(refusal)
            refused = True
    if label_from is None and any(path.is_dir() for path in paths):
        label_from = usual_label_source(files)
    details = {key: value for key, value in given.items() if value is not None}
    try:
        plan = ImportPlan(options.choices, details, label_from, again)
    except InputError as error:
        raise click.UsageError(str(error)) from None
    with progress_bar("Importing") as progress:
        outcomes = list(import_into(project_path, list(dict.fromkeys(files)), plan, progress))
    for outcome in outcomes:
        if outcome.refusal is not None:
            print_refusal(outcome.refusal)
            refused = True
        elif outcome.session is not None and outcome.known:
            advice = "--again imports it once more"
            click.echo(
                f"{outcome.path}: already imported, as session {outcome.session.id}; {advice}", err=True
            )
        elif outcome.session is not None:
            click.echo(f"{outcome.path}: session {outcome.session.id}")
            for remark in outcome.session.provenance.remarks:
                click.echo(f"{outcome.path}: {remark}", err=True)
    added = {each.path: each.session for each in outcomes if each.session and not each.known}
    mention_unused_nameplate([path for path, each in added.items() if each.description.motor == Motor()])
    if refused:
        raise SystemExit(1)
