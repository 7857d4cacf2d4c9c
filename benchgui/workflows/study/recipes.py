"""The recipes that ship with the program, and those kept in a project."""

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from benchgui.domain import InputError
from benchgui.domain.resources import resource_path
from benchgui.models.settings import Diffusion
from benchgui.project import Project
from benchgui.signals.preprocessing import Recipe

DEFAULT = "registered"
MEAN_CYCLE = "mean-cycle"
PRINTED_VIEWS = tuple(
    f"{of}-{view}" for of in ("current", "power") for view in ("signal", "derivative", "signature")
)
"""The FPCA/FDM paper's six views."""
WORKING_VIEWS = tuple(
    key
    for of in ("current", "power")
    for key in (f"locked-{of}-signal", f"locked-{of}-derivative", f"registered-{of}")
)
"""The same six, in forms that a wandering supply and a changing load do not upset."""

IN_HAND_DOCUMENT = ("setting", "recipe in hand")
RECIPE_DOCUMENT = "recipe"


class Preset(Struct, frozen=True, forbid_unknown_fields=True):
    recipe: Recipe
    about: str = ""
    diffusion: Diffusion | None = None
    """The row of the first paper's Table 2."""


@cache
def presets() -> dict[str, Preset]:
    """Return the shipped recipes by their command-line names, the default first."""
    shipped = sorted(path.stem for path in resource_path("recipes").glob("*.yaml"))
    return {key: _preset(key) for key in (DEFAULT, *WORKING_VIEWS, *PRINTED_VIEWS, *shipped)}


@cache
def _preset(key: str) -> Preset:
    return msgspec.yaml.decode(resource_path(f"recipes/{key}.yaml").read_bytes(), type=Preset)


def default_recipe() -> Recipe:
    return _preset(DEFAULT).recipe


def project_recipe(project: Project) -> Recipe:
    """The one last chosen in the window."""
    return project.documents.get(*IN_HAND_DOCUMENT, Recipe) or default_recipe()


def save_recipe(project: Project, recipe: Recipe) -> None:
    """Save the recipe under its name, replacing any recipe of that name."""
    if not recipe.name.strip():
        raise InputError("give the recipe a name")
    project.documents.put(RECIPE_DOCUMENT, recipe.name, recipe)


def saved_recipes(project: Project) -> dict[str, Recipe]:
    return project.documents.all(RECIPE_DOCUMENT, Recipe)


def delete_recipe(project: Project, name: str) -> None:
    project.documents.delete(RECIPE_DOCUMENT, name)


def find_recipe(project: Project, name: str) -> Recipe:
    """Find a recipe: one saved in the project, a preset by its key or title, or a preset's YAML file."""
    from benchgui.formats.yaml_values import load_yaml

    saved = saved_recipes(project)
    if name in saved:
        return saved[name]
    known = {title: preset.recipe for key, preset in presets().items() for title in (key, preset.recipe.name)}
    for title, recipe in (saved | known).items():
        if title.casefold() == name.strip().casefold():
            return recipe
    if Path(name).suffix.lower() in (".yaml", ".yml"):
        recipe = load_yaml(name, Preset).recipe
        return replace(recipe, name=recipe.name or Path(name).stem)
    raise InputError(
        f"there is no recipe {name!r}; give a YAML file or one of {', '.join([*saved, *presets()])}"
    )
