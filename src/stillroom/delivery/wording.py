"""Rules in words that last: with no counts or line numbers, which would change with every commit."""

import re
from collections.abc import Iterable, Sequence

from stillroom.delivery.markdown import bullets, code, paragraphs, section, sentence
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import MINER, PERSON, Recipe
from stillroom.knowledge.wording import do_and_dont
from stillroom.source.secrets import mask
from stillroom.syntax.languages import language_name

COMMAND = "command"
"""The family of the recipes that say how to test, lint and build."""
_COUNT = re.compile(r"(?<![\w.])\d[\d,]* (?:of |(?:\w+ ){0,2}(?:files?|commits?|folders?|places?|sites?|ones)\b)")
_LINE_NUMBER = re.compile(r"(\w\.[A-Za-z]{1,6}):\d+(?:-\d+)?(?![\w/])")
_OTHER_FILES = (".cfg", ".gradle", ".ini", ".json", ".md", ".sh", ".sql", ".toml", ".xml", ".yaml", ".yml")
_MORE = re.compile(r"(?<=`) (and|or) \d+ more\b")
_IN_TESTS = re.compile(r"(?<=^- )In tests, ([a-z])", re.MULTILINE)
_SELF_EVIDENT = (COMMAND, "rival", "style", "habit", "project", "change", "layering", "confinement", "testing")
"""Families whose rules are followed without seeing an example."""
_ROLES = {"source": "production code", "test": "tests", "example": "examples"}
_LANGUAGES = {"typescript": "TypeScript", "javascript": "JavaScript", "csharp": "C#", "cpp": "C++", "php": "PHP"}
_NAMED_PATHS = 3


def rule_line(recipe: Recipe) -> str:
    """The rule, with whatever of its paths the title leaves unsaid. A heading says its languages and roles."""
    said = [recipe.title]
    if recipe.author != MINER:  # The miner's title is its `do` and `dont` put together, and its `when` is the scope.
        if recipe.when:
            said.append(f"When: {recipe.when}")
        if recipe.do and _ended(recipe.do) != _ended(recipe.title):
            said.append(recipe.do)
        if recipe.dont:
            said.append(f"Don't: {recipe.dont}")
    for opening, paths in (("Only in", recipe.scope.paths), ("Except in", recipe.scope.exclude)):
        if not all(re.search(rf"[`/]{re.escape(path.split('/')[-1])}/?`", recipe.title) for path in paths):
            said.append(f"{opening} {_some(paths)}")
    if recipe.example and recipe.family not in _SELF_EVIDENT and code(recipe.example.file) not in recipe.title:
        said.append(f"Example: {code(recipe.example.file)}")
    return lasting(" ".join(map(_ended, said)))


def rule_lists(recipes: Iterable[Recipe], level: int) -> str:
    """A line a rule, under headings that say where they hold."""
    groups: dict[str, list[Recipe]] = {}
    for recipe in sorted(
        recipes, key=lambda recipe: (recipe.family != COMMAND, recipe.scope.languages, setting(recipe.scope))
    ):
        groups.setdefault("Commands" if recipe.family == COMMAND else setting(recipe.scope), []).append(recipe)
    return paragraphs(*(section(title, _listed(rules, title), level=level) for title, rules in groups.items()))


def _listed(recipes: list[Recipe], heading: str) -> str:
    lines = bullets(map(rule_line, recipes))
    return _IN_TESTS.sub(lambda found: found[1].upper(), lines) if heading.lower().endswith("tests") else lines


def rule_in_full(recipe: Recipe, level: int = 2) -> str:
    has_example = recipe.example and recipe.family not in (COMMAND, "project", "change")
    fields = {
        "When": recipe.when or _ended(_situation(recipe.scope)),
        **do_and_dont(recipe),
        "Why": "" if recipe.author != PERSON and _COUNT.search(recipe.why) else recipe.why,
        "Example": code(recipe.example.file) if recipe.example and has_example else "",
    }
    lines = bullets(f"**{name}:** {lasting(text)}" for name, text in fields.items() if text)
    return section(lasting(recipe.title), lines, level=level)


def setting(scope: Scope) -> str:
    """Such as `Python tests`."""
    roles = [_ROLES.get(role, f"{role} code") for role in scope.roles] if len(scope.roles) == 1 else []
    words = " ".join(filter(None, ["/".join(map(language_title, scope.languages)), *roles])) or (
        "particular files" if scope.paths else "every change"
    )
    return sentence(words[0].upper() + words[1:])


def language_title(name: str) -> str:
    return _LANGUAGES.get(name, name.title())


def _situation(scope: Scope) -> str:
    inside = f" in {_some(scope.paths)}" if scope.paths else ""
    return setting(scope) + inside + (f", except in {_some(scope.exclude)}" if scope.exclude else "")


def _some(paths: Sequence[str]) -> str:
    return ", ".join(map(code, paths[:_NAMED_PATHS])) + (" and others" if paths[_NAMED_PATHS:] else "")


def _ended(text: str) -> str:
    return text.strip() if text.strip().endswith((".", "?", "!", "。")) else f"{text.strip()}."


def lasting(text: str) -> str:
    return sentence(_MORE.sub(r" \1 others", _LINE_NUMBER.sub(_without_line, mask(text))))


def _without_line(found: re.Match[str]) -> str:
    """`db.local:5432` looks the same as `db.py:54`."""
    return found[1] if language_name(found[1]) or found[1].endswith(_OTHER_FILES) else found[0]
