"""The files under review. Text, syntax and facts are each worked out only if a check asks for them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from stillroom.graph.sources import Sources
from stillroom.guard.facts.check import FactCheck
from stillroom.guard.facts.table import SiteTable
from stillroom.source.roles import assign_roles
from stillroom.source.text import read_text
from stillroom.syntax.languages import language_for, language_name

if TYPE_CHECKING:
    from ast_grep_py import SgNode
    from tree_sitter import Node

    from stillroom.graph.resolve import Resolver
    from stillroom.graph.resolve.unit import Unit
    from stillroom.guard.facts.stored import StoredSites
    from stillroom.guard.model import Rule
    from stillroom.guard.scope import Scope
    from stillroom.guard.wildcards import Wildcards

_MANY_FILES = 100
_COMPONENTS = ("vue", "svelte")
_CODE_IN_TEXT = ("interpolat", "substitution")
_TEXT = ("comment", "string", "heredoc", "jsx_text", "regex")
_roles = lru_cache(maxsize=1)(assign_roles)  # A server guards the same set of files again and again.


class Tree:
    """A repository's source files as they are or, for the paths in `earlier`, as they were."""

    def __init__(self, sources: Sources, earlier: Mapping[str, str] | None = None) -> None:
        self.sources = sources
        self.earlier = earlier or {}
        self.stored_sites: dict[str, StoredSites] = {}

    @cached_property
    def resolver(self) -> Resolver:
        return self.sources.resolver(self.earlier)

    @cached_property
    def roles(self) -> dict[str, str]:
        files = self.sources.files
        generated = frozenset(path for path, file in files.items() if file.generated)
        return _roles(frozenset([*files, *self.earlier]), generated)

    def covered_by(self, scope: Scope, path: str) -> bool:
        return scope.covers(path, language_name(path), self.roles[path])

    def may_hold_sites_for(self, scope: Scope, path: str) -> bool:
        """A source file can hold tests, which only its facts tell apart."""
        role = self.roles[path]
        return self.covered_by(scope, path) or (role == "source" and scope.covers(path, language_name(path), "test"))

    def expect(self, paths: Collection[str], rules: list[Rule]) -> None:
        """Before many files are judged: their sites then come from the store, or are read on every core."""
        scopes = {rule.scope for rule in rules if isinstance(rule.check, FactCheck)}
        if scopes and not self.earlier and len(paths) >= _MANY_FILES:
            from stillroom.guard.facts.stored import StoredSites

            stored = StoredSites(self.sources)
            asked = (path for path in paths if any(self.may_hold_sites_for(scope, path) for scope in scopes))
            self.stored_sites = dict.fromkeys(stored.read(asked), stored)

    def open(self, path: str) -> Document:
        return Document(self, path, self.earlier.get(path))


class Document:
    def __init__(self, tree: Tree, path: str, text: str | None = None) -> None:
        self.tree = tree
        self.path = path
        self.language = language_name(path)
        self.role = tree.roles[path]
        if text is not None:
            self.text = text

    @cached_property
    def text(self) -> str:
        return read_text(self.tree.sources.workspace.root / self.path)

    @cached_property
    def data(self) -> bytes:
        return self.text.encode()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def unit(self) -> Unit:
        self.tree.resolver.memo.start_file()
        return self.tree.resolver.index.unit(self.path)

    @cached_property
    def sites(self) -> SiteTable:
        from stillroom.guard.facts.sites import sites_in

        stored = self.tree.stored_sites.get(self.path)
        return SiteTable(stored.of(self.path) if stored else sites_in(self.tree.resolver, self.unit, self.role))

    @cached_property
    def wildcards(self) -> Wildcards:
        from stillroom.guard.wildcards import Wildcards

        return Wildcards(self.sites, self.language)

    @cached_property
    def pattern_code(self) -> str:
        return self._code.decode(errors="replace")

    @cached_property
    def pattern_root(self) -> SgNode:
        from ast_grep_py import SgRoot

        return SgRoot(self.pattern_code, pattern_grammar(self.path)).root()

    @cached_property
    def syntax(self) -> Node:
        import tree_sitter

        return tree_sitter.Parser(tree_sitter.Language(language_for(self.path).grammar())).parse(self._code).root_node

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def line_at(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    def offset_of(self, line: int) -> int:
        return self._line_ends[line - 2] + 1 if line > 1 else 0

    def text_kind(self, offset: int) -> str:
        """The kind of the comment or string that holds this byte; empty in code."""
        # Downwards, since a node finds its parent only by starting from the root again.
        cursor, kind = self.syntax.walk(), ""
        while cursor.goto_first_child_for_byte(offset) is not None:
            node = cursor.node
            if node is None or node.start_byte > offset:
                break
            if any(word in node.type for word in _CODE_IN_TEXT):
                kind = ""
            elif node.is_named and any(word in node.type for word in _TEXT):
                kind = kind or node.type
        return kind

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer(b"\n", self.data)]

    @cached_property
    def _code(self) -> bytes:
        """Of a component, only its scripts."""
        return next(iter(language_for(self.path).prepare(self.data))) if self.language in _COMPONENTS else self.data


def pattern_grammar(path: str) -> str:
    """ast-grep's name for a file's language. Its TSX reads JavaScript too, so one rule serves both."""
    language = language_name(path)
    if language == "javascript" or path.lower().endswith(".tsx"):
        return "tsx"
    return "typescript" if language in _COMPONENTS else language
