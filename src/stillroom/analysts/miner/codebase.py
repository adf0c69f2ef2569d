"""What the rule families look at: the committed files of a repository, and their sites by language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from stillroom.analysts.miner.tables import Tables, tables_for
from stillroom.graph.sources import Sources
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.stored import StoredSites
from stillroom.guard.facts.table import Part, Sites, SiteTable
from stillroom.guard.scope import WRITTEN_HERE
from stillroom.knowledge.dimensions import choose_dimensions
from stillroom.knowledge.recipe import Evidence
from stillroom.source.git import tree_blobs
from stillroom.source.history import Commit, read_history
from stillroom.source.listing import list_paths
from stillroom.source.manifests import Package, package_finder
from stillroom.source.survey import MAX_FILE_BYTES, differing_from
from stillroom.source.text import content_hash, read_text

COMMITS_READ = 1_500
TEST_SUPPORT = re.compile(r"(?i)((^|[/_.-])test(ing|util|kit|_?helper|case)?|mock|(^|/)fake)s?($|[/_.-])")
ASIDE = re.compile(
    r"(^|/)(\.\w+|__\w+__|scripts?|(example|sample)\w*|fixtures?|templates?|jmh|fuzz|build)(/|$)|\.config\.\w+$|\.d\.ts$"
)
"""Code beside the product, whose ways say nothing of the product's design."""
_LINT_SETTINGS = re.compile(
    r"(^|/)(\.?ruff\.toml|pyproject\.toml|\.flake8|\.pylintrc|\.?eslint[\w.-]*|biome\.jsonc?|\.oxlintrc\.json|\.golangci\.\w+"
    r"|\.?clippy\.toml|checkstyle[\w-]*\.xml|detekt\.yml|\.swiftlint\.yml|\.rubocop\.yml|analysis_options\.yaml|\.clang-tidy)$"
)
_LINT_SETTINGS_DEPTH = 2


class Codebase:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.workspace = sources.workspace
        self.head = self.workspace.head()
        self.roles = sources.roles
        self.package_of = package_finder(sources.declared[0])
        self._texts: dict[str, str] = {}

    @cached_property
    def committed(self) -> list[str]:
        """The source files that equal `HEAD`: an edit that nobody has reviewed teaches nothing."""
        return sorted(self.sources.files.keys() - self._edited)

    @cached_property
    def _edited(self) -> set[str]:
        hashes = {path: file.hash for path, file in self.sources.files.items()}
        return set(differing_from(self.workspace, self.head, hashes) if self.head else ())

    @cached_property
    def corpora(self) -> list["Corpus"]:
        """One for each family of languages, the largest first."""
        by_family: dict[str, list[tuple[Part, Sites]]] = defaultdict(list)
        stored = StoredSites(self.sources)
        for path in stored.read(self.committed):
            by_family[self.sources.summaries[path].family] += stored.of(path)
        corpora = [Corpus(self, family, SiteTable(files)) for family, files in by_family.items() if files]
        return sorted(corpora, key=lambda corpus: (-len(corpus.table.parts), corpus.family))

    @cached_property
    def dimensions(self) -> set[str]:
        """Those that are switched on."""
        return {dimension.id for dimension in choose_dimensions(self.sources).dimensions}

    @cached_property
    def history(self) -> list[Commit]:
        return [commit for commit in read_history(self.workspace, COMMITS_READ) if not commit.by_bot]

    @cached_property
    def paths(self) -> dict[str, str]:
        """Every file, source or not, with its content hash at `HEAD` if there is one."""
        if self.head:
            return dict(sorted(tree_blobs(self.workspace.root, self.head).items()))
        return dict.fromkeys(sorted(list_paths(self.workspace).paths), "")

    @cached_property
    def lint_words(self) -> set[str]:
        """The words of the linters' settings, comments and what is switched off aside."""
        settings = (
            path for path in self.paths if path.count("/") <= _LINT_SETTINGS_DEPTH and _LINT_SETTINGS.search(path)
        )
        text = "\n".join(map(self.text, settings))
        return set(re.findall(r"[\w-]+", re.sub(r"(?m)^[ \t]*(#|//).*|ignore\s*=\s*\[[^][]*\]|^.*\boff\b.*", "", text)))

    def supports_tests(self, path: str) -> bool:
        """Test code, or a library for tests."""
        return self.roles.get(path) == "test" or bool(TEST_SUPPORT.search(path))

    def search_root(self, file_name: str, pattern: str) -> Iterator[tuple[re.Match[str], Evidence]]:
        """What a regular expression finds in the files at the root whose names fit another."""
        for path in filter(re.compile(file_name).fullmatch, self._at_root):
            for found in re.finditer(pattern, self.text(path), re.MULTILINE):
                yield found, cited(path, found)

    @cached_property
    def _at_root(self) -> list[str]:
        return [path for path in self.paths if "/" not in path]

    def text(self, path: str) -> str:
        """Empty for a file that is edited, huge or not the repository's own."""
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def _read(self, path: str) -> str:
        location = self.workspace.root / path
        try:
            if not self.workspace.contains(path) or location.stat().st_size > MAX_FILE_BYTES:
                return ""
            text = read_text(location)
        except OSError:
            return ""
        if path in self.roles:
            return "" if path in self._edited else text
        hashes = {path: content_hash(text)}
        is_edited = (
            self.head and self.paths.get(path) != hashes[path] and differing_from(self.workspace, self.head, hashes)
        )
        return "" if is_edited else text


class Corpus:
    """The sites of one family of languages. Parts are known by their numbers in the table."""

    def __init__(self, codebase: Codebase, family: str, table: SiteTable) -> None:
        self.codebase = codebase
        self.family = family
        self.table = table
        self.paths = [part.path for part in table.parts]
        self.by_role = {
            role: {number for number, part in enumerate(table.parts) if part.role == role} for role in WRITTEN_HERE
        }
        self.packages: list[Package | None] = [codebase.package_of(part.path, part.language) for part in table.parts]
        self.package_folders = [package.folder if package else "" for package in self.packages]
        self._having: dict[str, set[int]] = {}

    @cached_property
    def tables(self) -> Tables:
        return tables_for(self.family, {part.language for part in self.table.parts}, self.codebase.sources)

    def having(self, trait: str, value: str) -> set[int]:
        """The parts with a site that has exactly this value."""
        pair = f"{trait}={value}"
        if pair not in self._having:
            self._having[pair] = self.table.parts_with(self.table.index.get(pair, ()))
        return self._having[pair]

    def meeting(self, condition: Condition) -> set[int]:
        return self.table.parts_with(self.table.select(condition))

    def values_at(self, row: int, trait: str) -> list[str]:
        start = f"{trait}="
        return [pair[len(start) :] for pair in self.table.rows[row] if pair.startswith(start)]

    def commonest(self, trait: str, condition: Condition, parts: set[int]) -> list[str]:
        """The values of a trait at the sites that meet a condition, by how many of these parts have them."""
        found: dict[str, set[int]] = defaultdict(set)
        for row in self.table.select(condition):
            for value in self.values_at(row, trait):
                found[value] |= self.table.parts_with([row]) & parts
        return ranked(Counter({value: len(users) for value, users in found.items() if users}))

    def cite(self, condition: Condition, parts: Iterable[int], limit: int = 3) -> tuple[Evidence, ...]:
        """The first such site in each of a few of these parts."""
        wanted = set(parts)
        places = (place for row in self.table.select(condition) for place in self.table.places[row])
        found = sorted(((self.paths[part], min(lines)) for part, lines in places if part in wanted), reverse=True)
        return tuple(Evidence(*place) for place in sorted(dict(found).items())[:limit])


def ranked(counts: Counter[str]) -> list[str]:
    """The commonest first; equals in the order of the alphabet, so that every run agrees."""
    return sorted(counts, key=lambda value: (-counts[value], value))


def cited(path: str, found: re.Match[str]) -> Evidence:
    return Evidence(path, found.string.count("\n", 0, found.end() - 1) + 1)
