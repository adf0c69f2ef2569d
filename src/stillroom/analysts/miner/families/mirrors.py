"""Mirrored names: one name under two roots. The check needs no sight of the loser, since the name gives it away."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.families.rivals import dimension_of
from stillroom.analysts.miner.support import FOUND
from stillroom.analysts.miner.wording import code, listed
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN
from stillroom.knowledge.recipe import Recipe

_VARIANT = re.compile(r"(.+?)/(v\d+|es|esm|strict|promises|mini|lite|compat|fp|pure|native)")
_POPULAR_FROM_FILES = 10
_MAX_NAMES = 20
_STANDARD = re.compile(r"(java\.(?!util\.logging)|std\.|core\.|System\.|kotlin\.)")
_COMMON_NAMES = frozenset({"Error", "Result", "Path", "Context", "Request", "Response", "Client", "Config", "Builder"})


def mirrors(corpus: Corpus) -> Iterator[Recipe]:
    for claim in (*_variants(corpus), *_origins(corpus)):
        yield from settle(corpus, claim)


def _variants(corpus: Corpus) -> Iterator[Claim]:
    """A library that offers the same names under several paths."""
    for module in corpus.table.values("module"):
        found = _VARIANT.fullmatch(module)
        if found and not module.startswith((".", "node:")) and not corpus.table.select({"module": module, "from": "*"}):
            root, variant = found.groups()
            is_build_choice = corpus.family == "go"  # The other version is not even in go.mod.
            if variant != "promises" and not (is_build_choice and not corpus.having("module", root)):
                yield Claim(
                    family="mirror",
                    subject=module,
                    dimension=dimension_of(corpus, "idiom"),
                    do=f"import from {code(module)}",
                    instead_of=code(root),
                    dont=f"import from {code(root)}",
                    why="Both offer the same names, but they are different code and their types do not mix.",
                    weight=0.9,
                    check=FactCheck(expect={"module": module}, forbid={"module": [root, f"{root}/v*"]}),
                )


def _origins(corpus: Corpus) -> Iterator[Claim]:
    """Much-imported names that always come from the same library."""
    origins: dict[str, Counter[str]] = defaultdict(Counter)
    for row in corpus.table.select({"kind": "import", "form": ["name", "static"]}):
        name = corpus.values_at(row, "name")[0]
        if OWN not in name and not name.startswith("."):
            origins[name.rpartition(".")[2]][name] = len(corpus.having("name", name))
    settled = Counter(
        {
            name: files
            for member, counts in origins.items()
            for name, files in counts.items()
            if files >= max(_POPULAR_FROM_FILES, 0.97 * counts.total())
            and member not in _COMMON_NAMES
            and not _STANDARD.match(name)
            and name.partition(".")[0] not in sys.stdlib_module_names
        }
    )
    if len(names := ranked(settled)[:_MAX_NAMES]) > 1:
        parts = [name.rpartition(".") for name in names]
        examples = {module: f"{code(member)} from {code(module)}" for module, _, member in reversed(parts)}
        order = dict.fromkeys(module for module, _, _ in parts)
        yield Claim(
            family="mirror",
            subject="origins",
            dimension=dimension_of(corpus, "idiom"),
            do=f"import a name from where the other files do: {listed([examples[module] for module in order][:3])}",
            dont="take a namesake from another library",
            weight=0.16,
            check=FactCheck({"kind": "import", "name": [f"*.{member}" for _, _, member in parts]}, {"name": names}),
            bar=FOUND._replace(narrow=False),
        )
