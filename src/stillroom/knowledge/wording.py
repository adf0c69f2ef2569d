"""A recipe in words."""

import re

from stillroom.guard.checks import Check, PatternCheck, RegexCheck
from stillroom.guard.facts import FactCheck
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import MINER, PERSON, Recipe


def is_counted(recipe: Recipe) -> bool:
    """A command or a setting is read from one place, which is no count."""
    return bool(recipe.exceptions or recipe.conforming > (0 if recipe.check else 1))


def counts(recipe: Recipe) -> str:
    """Such as `212 places do, 3 don't`; empty where nothing was counted."""
    if not is_counted(recipe):
        return ""
    unit = "file" if _counts_files(recipe.check) else "place"
    following = f"1 {unit} does" if recipe.conforming == 1 else f"{recipe.conforming:,} {unit}s do"
    if unit == "file" and recipe.exceptions:
        return f"{following}, {recipe.exceptions:,} " + ("place doesn't" if recipe.exceptions == 1 else "places don't")
    return f"{following}, " + {0: "no exception", 1: "1 doesn't"}.get(recipe.exceptions, f"{recipe.exceptions:,} don't")


def _counts_files(check: Check | None) -> bool:
    """A check that only forbids has no conforming places to count."""
    if isinstance(check, FactCheck):
        return not check.expect
    return isinstance(check, PatternCheck | RegexCheck) and not check.prefer


def mend(recipe: Recipe) -> str:
    """Its `do`, unless the title says that already."""
    return "" if recipe.do.rstrip(". ").casefold() in recipe.title.casefold() else recipe.do


def do_and_dont(recipe: Recipe) -> dict[str, str]:
    return {"Do": recipe.do if recipe.dont else mend(recipe), "Don't": recipe.dont}


def is_unreviewed(recipe: Recipe) -> bool:
    """A model's words that nobody has approved, which must not become an order to the next agent."""
    return recipe.author not in (MINER, PERSON) and recipe.state == "pending"


def scope_in_words(scope: Scope) -> str:
    files = " ".join(filter(None, ("/".join(scope.languages), " and ".join(scope.roles), "files")))
    inside = f" in {', '.join(f'`{path}`' for path in scope.paths)}" if scope.paths else ""
    outside = f", except {', '.join(f'`{path}`' for path in scope.exclude)}" if scope.exclude else ""
    return f"{files}{inside}{outside}" if scope != Scope() else "all files"


def recipe_fields(recipe: Recipe) -> list[tuple[str, str]]:
    """What there is to say under the title, each on one line."""
    state = "pending, unreviewed" if is_unreviewed(recipe) else recipe.state
    places = ", ".join(f"`{cited.file}:{cited.line}`" for cited in recipe.evidence)
    check = recipe.check
    fields = {
        "State": f"{state} ({recipe.reason})" if recipe.reason else state,
        "When": recipe.when,
        **do_and_dont(recipe),
        "Why": recipe.why,
        "Covers": scope_in_words(recipe.scope),
        "Counts": counts(recipe),
        "Evidence": places,
        "Check": f"the guard runs its {check.__struct_config__.tag} check" if check else "none; it cannot be guarded",
    }
    return [(name, _one_line(text)) for name, text in fields.items() if text]


def recipe_markdown(recipe: Recipe) -> str:
    lines = [f"### {_one_line(recipe.title)}", "", f"`{recipe.id}`, {recipe.dimension}, by {recipe.author}", ""]
    lines += [f"- **{name}:** {text}" for name, text in recipe_fields(recipe)]
    if (example := recipe.example) and example.code:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", example.code))])
        lines += ["", f"As in `{example.file}:{example.line}`:", "", fence, example.code, fence]
    return "\n".join(lines)


def _one_line(text: str) -> str:
    return " ".join(text.split())
