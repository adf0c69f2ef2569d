"""Places that fail a rule, and which of them are new."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from stillroom.guard.documents import Document, Tree
from stillroom.guard.judging import failures
from stillroom.guard.model import Rule, Site
from stillroom.source.secrets import MASK, mask
from stillroom.syntax.pool import bulk_work

MAX_CODE = 200
_TRAILING_COMMENT = re.compile(r"(?<=\S)[ \t]+(#|//) .*")


class Hit(NamedTuple):
    rule: Rule
    file: str
    site: Site
    text: str
    """Its line."""
    surroundings: str
    """The lines before and after, which tell it from a twin in the same file."""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.rule.id, self.site.state, squeezed(self.text)


def squeezed(code: str) -> str:
    """Code without the spacing and the quote style that a formatter would change."""
    return "".join(code.split()).replace("'", '"').rstrip(";,")


def unremarked(line: str) -> str:
    """Squeezed, and without a comment at its end."""
    return squeezed(_TRAILING_COMMENT.sub("", line))


def on_record(line: str, masked: bool = True) -> str:
    """A line as a recipe's file keeps it."""
    return (mask(line) if masked else line).strip()[:MAX_CODE]


def hits_in(tree: Tree, paths: Iterable[str], rules: list[Rule]) -> list[Hit]:
    paths = sorted(paths)
    with bulk_work():
        tree.expect(paths, rules)
        return [hit for path in paths for hit in _hits(tree.open(path), rules)]


def _hits(document: Document, rules: list[Rule]) -> Iterator[Hit]:
    for rule in rules:
        for site in failures(rule, document):
            around = squeezed(document.line(site.line - 1) + document.line(site.line + 1))
            yield Hit(rule, document.path, site, document.line(site.line), around)


def unmatched(hits: list[Hit], earlier: list[Hit]) -> tuple[list[Hit], list[Hit]]:
    """What is left of each side once they are paired off, the closest likenesses first."""
    likenesses: tuple[Callable[[Hit], Hashable], ...] = (
        lambda hit: (hit.identity, hit.file, hit.surroundings),
        lambda hit: (hit.identity, hit.surroundings),
        lambda hit: (hit.identity, hit.file),
        lambda hit: hit.identity,
        lambda hit: (hit.rule.id, hit.site.state, hit.file, unremarked(hit.text)),
    )
    for likeness in likenesses:
        hits, earlier = (
            _without(hits, map(likeness, earlier), likeness),
            _without(earlier, map(likeness, hits), likeness),
        )
    return hits, earlier


def unrecorded(hits: list[Hit], exists: Callable[[str], bool]) -> list[Hit]:
    """The hits that are no recorded exceptions. Those of a file that has gone move with its code."""
    rules = {hit.rule.id: hit.rule for hit in hits}.values()
    recorded = [(r.id, file, squeezed(code)) for r in rules for file, lines in r.allowed.items() for code in lines]
    if not recorded:
        return hits
    masked = any(MASK in code for _, _, code in recorded)  # Masking costs a tenth of a second to set up.
    hits = _without(hits, recorded, lambda hit: (hit.rule.id, hit.file, squeezed(on_record(hit.text, masked))))
    homeless = ((rule_id, code) for rule_id, file, code in recorded if not exists(file))
    return _without(hits, homeless, lambda hit: (hit.rule.id, squeezed(on_record(hit.text, masked))))


def _without(hits: list[Hit], taken: Iterable[Hashable], likeness: Callable[[Hit], Hashable]) -> list[Hit]:
    left, kept = Counter(taken), []
    for hit in hits:
        if left[key := likeness(hit)] > 0:
            left[key] -= 1
        else:
            kept.append(hit)
    return kept
