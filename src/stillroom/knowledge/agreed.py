"""The recipes in `.stillroom/recipes/`: one TOML file each, which people may edit or write from nothing."""

import re
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from stillroom.errors import UsageError
from stillroom.knowledge.recipe import Recipe
from stillroom.source.paths import is_linked
from stillroom.source.settings import MAX_SETTINGS_BYTES, parse_toml
from stillroom.source.text import read_text
from stillroom.source.workspace import AGREED_FOLDER, Workspace
from stillroom.store.home import write_atomically

FOLDER = f"{AGREED_FOLDER}/recipes"
OnError = Callable[[UsageError], object] | None

_LONG_LIST = 100
_ID = re.compile(r"\w[\w.-]{0,119}")


class _Written(Recipe, frozen=True, kw_only=True):
    """A file that names no state was written by someone who wants it kept."""

    state: str = "active"  # type: ignore[assignment]


def read_agreed(workspace: Workspace, on_error: OnError = None) -> dict[str, Recipe]:
    """By id. A mistake raises an error that names file, line and mend, or goes to `on_error` and costs that file."""
    recipes: dict[str, Recipe] = {}
    for path in sorted(_folder(workspace).rglob("*")):
        if path.suffix.lower() == ".toml" and not path.name.startswith("."):
            try:
                name = path.relative_to(workspace.root).as_posix()
                if path.stem in recipes:
                    raise UsageError(f"{name}:1: another recipe has the id `{path.stem}`; rename one of the files")
                recipes[path.stem] = _read(workspace, name)
            except UsageError as error:
                if on_error is None:
                    raise
                on_error(error)
    return recipes


def path_of(workspace: Workspace, recipe_id: str) -> Path:
    """Where a recipe's file is, or would be."""
    if not _ID.fullmatch(recipe_id):
        raise UsageError(f"{recipe_id!r} cannot name a recipe's file; use letters, digits and hyphens")
    folder = _folder(workspace)
    existing = (path for path in folder.rglob(f"{recipe_id}.*") if path.name.lower() == f"{recipe_id.lower()}.toml")
    path = next(existing, folder / f"{recipe_id}.toml")
    if is_linked(path):
        raise UsageError(f"{path} is reached through a link; make it a plain folder and file")
    return path


def write_agreed(workspace: Workspace, *recipes: Recipe) -> None:
    """Write the recipes' files. If one of them is refused, none is written."""
    paths = [path_of(workspace, recipe.id) for recipe in recipes]
    contents = [_content(workspace, path, recipe) for path, recipe in zip(paths, recipes, strict=True)]
    for path, content in zip(paths, contents, strict=True):
        write_atomically(path, content)


def _content(workspace: Workspace, path: Path, recipe: Recipe) -> bytes:
    """Of a file that exists, only what changes is rewritten, so that people's comments stay."""
    import tomlkit

    wanted = _as_table(recipe)
    if path.exists():
        document = tomlkit.parse(read_text(path))
        present = _as_table(_read(workspace, path.relative_to(workspace.root).as_posix()))
    else:
        document, present = tomlkit.document(), {}
    for key in present.keys() - wanted.keys():
        document.pop(key, None)
    for key, value in wanted.items():
        if present.get(key) != value:
            document[key] = _as_item(key, value)
    content = tomlkit.dumps(document).encode()
    if len(content) > MAX_SETTINGS_BYTES:  # Nothing would read it again.
        problem = f"the {recipe.exceptions:,} exceptions of {recipe.id} take over {MAX_SETTINGS_BYTES:,} bytes"
        raise UsageError(f"{problem}; leave the old code out with `exclude` under [scope]")
    return content


def _folder(workspace: Workspace) -> Path:
    if is_linked(workspace.root / FOLDER):
        raise UsageError(f"{FOLDER} is reached through a link; make it a plain folder")
    return workspace.root / FOLDER


def _as_table(recipe: Recipe) -> dict[str, object]:
    table: dict[str, object] = msgspec.json.decode(
        msgspec.json.encode(replace(recipe, id="", rank=round(recipe.rank, 3)))
    )
    return {"title": recipe.title, "state": recipe.state} | table


def _as_item(key: str, value: object) -> object:
    import tomlkit

    if not isinstance(value, dict):
        return value
    table = tomlkit.table()
    for name, entry in value.items():
        if isinstance(entry, dict):
            table[name] = tomlkit.inline_table()
            table[name].update(entry)
        elif isinstance(entry, list):
            table[name] = array = tomlkit.array()
            array.extend(entry)
            array.multiline(key == "allowed" or len(str(entry)) > _LONG_LIST)
        else:
            table[name] = tomlkit.string(entry, multiline="\n" in entry) if isinstance(entry, str) else entry
    return table


def _read(workspace: Workspace, name: str) -> Recipe:
    path = workspace.root / name
    if not workspace.contains(name):
        raise UsageError(f"{name}:1: it is a link or a folder; make it a plain file")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise UsageError(f"{name}:1: it is over {MAX_SETTINGS_BYTES:,} bytes; shorten it")
    if not _ID.fullmatch(path.stem):
        raise UsageError(f"{name}:1: a file's name is its recipe's id; use letters, digits and hyphens")
    text = read_text(path)
    try:
        fields = msgspec.structs.asdict(parse_toml(text, _Written, name))
    except UsageError as error:
        if "`$.check.type`" in str(error) or "field `type`" in str(error):
            raise UsageError(f"{error}; a check's type is one of facts, pattern, regex, limit") from error
        raise
    fields.update(id=fields["id"] or path.stem, state=fields["state"].lower())
    recipe = Recipe(**fields)
    if fault := _fault(recipe, path.stem):
        place = re.search(rf"^[ \t\[]*(\w+\.)?{fault[0]}\b", text, re.MULTILINE)
        line = text.count("\n", 0, place.end()) + 1 if place else 1
        raise UsageError(f"{name}:{line}: {fault[1]}")
    return recipe


def _fault(recipe: Recipe, file_name: str) -> tuple[str, str] | None:
    from stillroom.knowledge.soundness import fault_in_recipe

    if recipe.id != file_name:
        return "id", f"the id is the file's name, `{file_name}`; remove this line or rename the file"
    return fault_in_recipe(recipe)
