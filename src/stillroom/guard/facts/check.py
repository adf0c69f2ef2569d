"""The fact check, as the miner and people write it. `docs/miner.md` lists the traits."""

import msgspec

from stillroom.source.words import nearest

Condition = dict[str, str | list[str]]
"""A site meets it if, for every trait named, one of the site's values fits one of the patterns."""

_TRAIT_NAMES = (
    "kind name keyword argument starts ends text octal inside cause raises module from position path extension types "
    "origin alias form declares prefix suffix case level holder folder modifier visibility decorator extends defines "
    "says documented calls takes first fixture returns typed parameters tag annotations style receiver"
)
TRAITS = frozenset(_TRAIT_NAMES.split())


class FactCheck(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="type", tag="facts"
):
    """Of the sites that meet `when`, those that meet `expect` conform, and the others that meet `forbid` do not.

    With no `forbid`, all that miss `expect` are violations. With no `expect`, a file with no violation conforms once.
    """

    when: Condition = {}
    expect: Condition = {}
    forbid: Condition = {}
    once: bool = False
    """Only a file's first violation is reported: for a choice that is made for a whole file, such as a library."""

    def __post_init__(self) -> None:
        if not self.forbid and not (self.when and self.expect):
            raise ValueError("a fact check needs `forbid`, or both `when` and `expect`")
        if unknown := {*self.when, *self.expect, *self.forbid} - TRAITS:
            raise ValueError(f"no site has the trait `{min(unknown)}`; did you mean `{nearest(min(unknown), TRAITS)}`?")


def patterns_of(patterns: str | list[str]) -> list[str]:
    return [patterns] if isinstance(patterns, str) else patterns
