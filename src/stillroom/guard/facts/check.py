"""The fact check, as the miner and people write it. `docs/miner.md` lists the traits."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from fnmatch import translate
from functools import cache

import msgspec

Condition = dict[str, str | list[str]]
"""A site meets it if, for every trait named, one of the site's values fits one of the patterns."""

ROLES = ("source", "test", "example")
TRAITS = frozenset(
    "kind name keyword argument starts ends text octal inside cause raises module from position path extension types "
    "alias form declares prefix suffix case level holder folder modifier visibility decorator extends defines says "
    "documented calls takes first returns typed tag annotations".split()
)


class FactCheck(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Of the sites that meet `when`, those that meet `expect` conform, and those that meet `forbid` do not.

    With no `forbid`, all that miss `expect` are violations. With no `expect`, a file with no violation conforms once.
    """

    when: Condition = {}
    expect: Condition = {}
    forbid: Condition = {}
    languages: list[str] = []
    roles: list[str] = []
    paths: list[str] = []
    """Files or folders, where `*` stands for anything. Like the two lists above, it means all when it is empty."""
    exclude: list[str] = []

    def __post_init__(self) -> None:
        if not self.forbid and not (self.when and self.expect):
            raise ValueError("a fact check needs `forbid`, or both `when` and `expect`")
        for trait in (*self.when, *self.expect, *self.forbid):
            if trait not in TRAITS:
                nearest = get_close_matches(trait, sorted(TRAITS), n=1, cutoff=0)[0]
                raise ValueError(f"no site has the trait `{trait}`; did you mean `{nearest}`?")
        if unknown := set(self.roles) - set(ROLES):
            raise ValueError(f"`{min(unknown)}` is not a role; choose from {', '.join(ROLES)}")

    def covers(self, path: str, language: str) -> bool:
        return (
            (not self.languages or language in self.languages)
            and (not self.paths or is_under(path, self.paths))
            and not is_under(path, self.exclude)
        )


def patterns_of(patterns: str | list[str]) -> list[str]:
    return [patterns] if isinstance(patterns, str) else patterns


def is_under(path: str, places: list[str]) -> bool:
    return bool(places and _place_matcher(tuple(places))(path))


@cache
def matcher(pattern: str) -> Callable[[str], object]:
    """Only `*` is special, and `a.*` also fits `a` itself."""
    choices = (pattern, pattern[:-2]) if pattern.endswith(".*") else (pattern,)
    return re.compile("|".join(map(_regex, choices))).match


@cache
def _place_matcher(places: tuple[str, ...]) -> Callable[[str], object]:
    bare = [place.replace("**/", "*").removeprefix("./").strip("/") for place in places]
    return re.compile("|".join(_regex(place + rest) for place in bare for rest in ("", "/*"))).match


def _regex(pattern: str) -> str:
    return translate(re.sub(r"[\[?]", r"[\g<0>]", pattern))
