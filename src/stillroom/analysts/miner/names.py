"""From a declaration's row to the names by which other sites refer to it, and back."""

from collections.abc import Iterable

from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.wording import home_of
from stillroom.guard.facts.naming import OWN, last_name, words_in


def shared_names(corpus: Corpus, files: int) -> list[str]:
    """The repository's own names that may be used in this many files."""
    table = corpus.table
    return [
        name
        for name in table.values("name")
        if OWN in name and (len(rows := table.index[f"name={name}"]) >= files or table.size(rows) >= files)
    ]


def declarations(corpus: Corpus, name: str) -> list[int]:
    """The rows that declare one of the repository's own names."""
    table, home = corpus.table, home_of(name)
    holder = [f"holder={word}" for word in words_in(name.rpartition(OWN)[2].rpartition(".")[0])[-1:]]
    return [
        row
        for row in table.index.get(f"declares={last_name(name)}", ())
        if all(pair in table.rows[row] for pair in holder)
        and any(corpus.paths[part] == home for part, _ in table.places[row])
    ]


def with_submodules(libraries: Iterable[str]) -> list[str]:
    """Patterns for each library and all that is in it, by dots or by slashes."""
    return [library + rest for library in libraries for rest in (".*", "/*")]
