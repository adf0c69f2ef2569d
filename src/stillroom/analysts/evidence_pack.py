"""What a model is shown of a dimension before it explores: the panorama, the miner's findings and ranked excerpts."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl

from stillroom.graph.panorama import profile
from stillroom.knowledge.dimensions import Dimension
from stillroom.knowledge.recipe import SERVED, Recipe
from stillroom.knowledge.wording import counts
from stillroom.source.secrets import mask
from stillroom.source.words import counted
from stillroom.tools.reading import numbered
from stillroom.tools.view import GraphView

EXCERPT_CHARACTERS = 9_000
EXCERPT_LINES = 18
EXCERPTS_A_FILE = 2
SHOWN_RECIPES = 20
SHOWN_NAMES = 12
_USE = ["file", "line", "target"]
_EXCERPTED = ["function", "method", "class", "struct", "enum", "protocol", "macro", "object"]


class EvidencePack(msgspec.Struct, frozen=True):
    profile: str
    """The same for every dimension, so a prompt can cache it."""
    evidence: str
    files: list[str]
    """Those that the excerpts come from."""


class _Entity(NamedTuple):
    file: str
    name: str
    line: int
    end_line: int
    users: int
    used_at: str | None


def evidence_pack(
    view: GraphView, dimension: Dimension, known: Iterable[Recipe], size: int = EXCERPT_CHARACTERS
) -> EvidencePack:
    """`known` are the recipes that need not be found again. `size` limits the excerpts, in characters."""
    files = files_of(view, dimension)
    calls = view.snapshot.table("calls").filter(pl.col("file").is_in(files))
    excerpts = list(_excerpts(view, _ranked(view, dimension, files, calls), size))
    sections = {
        "Already known: do not submit these again": list(_findings(dimension, known)) or ["Nothing yet."],
        "Outside calls that bear on it, by the files that make them": _outside_calls(dimension, calls),
        "Excerpts, the likeliest first": [text for _, text in excerpts]
        or ["No name in the code suggests this subject. It may have no conventions here."],
    }
    evidence = "\n\n".join(f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines)
    return EvidencePack(mask(profile(view.panorama)), mask(evidence), sorted({file for file, _ in excerpts}))


def _findings(dimension: Dimension, known: Iterable[Recipe]) -> Iterator[str]:
    recipes = [recipe for recipe in known if recipe.dimension == dimension.id]
    for recipe in recipes[:SHOWN_RECIPES]:
        place = f"as at {recipe.evidence[0].file}:{recipe.evidence[0].line}" if recipe.evidence else ""
        state = "" if recipe.state in SERVED else "unreviewed" if recipe.state == "pending" else recipe.state
        yield f"- {' '.join(recipe.title.split())} ({'; '.join(filter(None, (state, counts(recipe), place)))})"
    if len(recipes) > SHOWN_RECIPES:
        yield f"- and {len(recipes) - SHOWN_RECIPES} more"


def files_of(view: GraphView, dimension: Dimension) -> list[str]:
    files = view.snapshot.table("files")
    if dimension.languages:
        files = files.filter(pl.col("language").is_in(dimension.languages))
    return files.filter(role="test" if dimension.id == "testing-quality" else "source")["path"].to_list()


@cache
def cues() -> dict[str, str]:
    return tomllib.loads((Path(__file__).with_name("data") / "cues.toml").read_text("utf-8"))


def bears_on(dimension: Dimension, column: str) -> pl.Expr:
    words = "|".join(cues().get(dimension.id, "*").split()).replace("*", "[a-z]*")
    spaced = pl.col(column).str.replace_all("([a-z0-9])([A-Z])", "${1} ${2}")
    spaced = spaced.str.replace_all("([A-Z])([A-Z][a-z]{2})", "${1} ${2}").str.to_lowercase()  # As in IOError.
    return spaced.str.contains(f"(^|[^a-z])({words})s?($|[^a-z])").fill_null(False)


def _outside_calls(dimension: Dimension, calls: pl.DataFrame) -> list[str]:
    # A name with no dot is the language's own, which every file uses.
    outside = calls.filter(pl.col("external").str.contains(".", literal=True), bears_on(dimension, "external"))
    ranked = outside.group_by("external").agg(pl.col("file").n_unique().alias("files"), pl.first("file", "line"))
    rows = ranked.sort("files", "external", descending=[True, False]).head(SHOWN_NAMES).rows()
    return [f"- `{name}`: {count}, as at {file}:{line}" for name, count, file, line in rows]


def _ranked(view: GraphView, dimension: Dimension, files: list[str], calls: pl.DataFrame) -> list[_Entity]:
    """A convention shows in what many files use, so that counts beside how well the names fit the subject."""
    uses = (
        pl.concat([calls.select(_USE), _type_uses(view, files)])
        .filter(~pl.col("target").str.starts_with(pl.col("file") + "::"))
        .group_by("target")
        .agg(users=pl.col("file").n_unique(), used_at=pl.format("{}:{}", "file", "line").first())
    )
    fitting_calls = calls.filter(bears_on(dimension, "name") | bears_on(dimension, "external"))
    fit = (
        3 * bears_on(dimension, "name").cast(int)
        + bears_on(dimension, "file").cast(int)
        + pl.col("id").is_in(fitting_calls["caller"].implode()).cast(int)
    )
    entities = (
        view.snapshot.table("entities")
        .filter(pl.col("file").is_in(files), pl.col("kind").is_in(_EXCERPTED))
        .join(uses, left_on="id", right_on="target", how="left")
        .with_columns(pl.col("users").fill_null(0), fit=fit)
        .filter(pl.col("fit") > 0)
        .with_columns(score=pl.col("fit") * (2 + pl.col("users")).log())
        .sort("score", "id", descending=[True, False])
    )
    rows = entities.select("file", "qualified_name", "line", "end_line", "users", "used_at").head(500).rows()
    return [_Entity(*row) for row in rows]


def _type_uses(view: GraphView, files: list[str]) -> pl.DataFrame:
    return view.snapshot.table("relations").filter(pl.col("file").is_in(files)).select(_USE)


def _excerpts(view: GraphView, entities: list[_Entity], size: int) -> Iterator[tuple[str, str]]:
    taken, shown = Counter[str](), set[tuple[str, int]]()
    for entity in entities:
        if taken[entity.file] == EXCERPTS_A_FILE or (entity.file, entity.line) in shown:
            continue
        last = min(entity.end_line, entity.line + EXCERPT_LINES - 1)
        used = f", used in {counted(entity.users, 'other file')}, as at {entity.used_at}" if entity.users else ""
        rest = [f"… to line {entity.end_line}"] * (last < entity.end_line)
        code = numbered(view.lines(entity.file), entity.line, last)
        text = "\n".join([f"{entity.file}: {entity.name}{used}", *code, *rest, ""])
        if (size := size - len(text)) < 0:
            return
        taken[entity.file] += 1
        shown.update((entity.file, line) for line in range(entity.line, last + 1))
        yield entity.file, text
