"""The versions and settings that give the same report again."""

from collections.abc import Iterator
from importlib.metadata import version
from platform import python_version

from benchgui.domain import __version__
from benchgui.models.settings import EMBEDDING_METHODS, MODEL_METHODS
from benchgui.reports.contents.messages import ranges_text, settings_text
from benchgui.reports.contents.studies import Studies
from benchgui.reports.document import Element, Heading, Together, facts
from benchgui.reports.request import SECTIONS, ReportRequest, section_flag
from benchgui.signals.preprocessing import Recipe
from benchgui.workflows.study import default_recipe

_LIBRARIES = ("NumPy", "SciPy", "scikit-learn")
_METHOD = (
    "From the physics of each fault, against the limits of this version, the motor's baseline, and any "
    "limits set for the motor. A zone that was not judged may still have a fault."
)


def chapter(project_name: str, request: ReportRequest, done: Studies) -> Iterator[Element]:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    rows = [
        ("Program", f"benchgui {__version__}, on Python {python_version()}, {libraries}"),
        ("Command", _command(project_name, request)),
        ("Diagnosis", _METHOD),
        ("Curves", _recipe_text(done.recipe)),
    ]
    for each in done.embeddings:
        text, diffusion = f"{each.settings.n_components} components", each.settings.diffusion
        if each.settings.method == "fdm":
            text += f", {diffusion.kernel} kernel, σ = {diffusion.sigma:.4g}"
            text += f", α = {diffusion.alpha:g}, t = {diffusion.n_steps}"
        rows.append((EMBEDDING_METHODS[each.settings.method], text))
    for settings in (validation.settings for validation in done.validations):
        text = f"seed {settings.seed}" if settings.method == "auto" else settings_text(settings)
        rows.append(("Model", f"{MODEL_METHODS[settings.method]}: {text}"))
    yield Heading("Settings and version")
    yield Together([facts(*rows)])


def _recipe_text(recipe: Recipe | None) -> str:
    """The version says what the default is."""
    return "" if recipe is None else recipe.name if recipe == default_recipe() else settings_text(recipe)


def _command(project_name: str, request: ReportRequest) -> str:
    words = ["benchgui report", f'"{project_name}"' if " " in project_name else project_name, "report.pdf"]
    if request.session_ids:
        words.append(f"--sessions {ranges_text(request.session_ids)}")
    if request.where:
        words.append(f'--where "{request.where}"')
    words += [f'--figure "{name}"' for name in request.figures]
    if request.most_in_detail != ReportRequest().most_in_detail:
        words.append(f"--evidence {request.most_in_detail}")
    return " ".join(words + [section_flag(name) for name in SECTIONS if not getattr(request, name)])
