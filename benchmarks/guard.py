"""Counts what each built-in rule finds in merged code."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from stillroom import Project
from stillroom.guard.baseline import Baseline
from stillroom.guard.builtin import builtin_rules
from stillroom.guard.review import review
from stillroom.knowledge.guarding import present_sources
from stillroom.knowledge.packs import pack_rules
from stillroom.source.git import resolve_commit


def count_noise(repository: Path, back: int, scratch: Path) -> None:
    """With every rule switched on, the findings that are new since `back` commits ago."""
    sources = present_sources(Project(repository, home=scratch / "home").workspace)
    commit = resolve_commit(repository, f"HEAD~{back}")
    languages = {file.language for file in sources.survey.files}
    rules = [*builtin_rules(languages), *pack_rules(sources, languages)]
    baseline = Baseline(sources, commit)
    added = sum(
        (Counter((repository / path).read_text("utf-8", "replace").splitlines()) - Counter(old.splitlines())).total()
        for path in baseline.changed
        for old in [baseline.texts.get(path, "")]
    )
    found = Counter(finding.rule for finding in review(sources, rules, commit).findings)
    by_default = Counter({rule.id: found[rule.id] for rule in rules if rule.default and found[rule.id]})
    rate = 1000 * by_default.total() / added
    print(f"{repository.name}: {added:,} new lines; {rate:.2f} findings per 1,000 by default {dict(by_default)}")
    print(f"  off by default: {dict(found - by_default)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="git checkouts")
    parser.add_argument("--back", type=int, default=100, help="how many commits of merged code to judge")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for repository in options.repositories:
            count_noise(repository.resolve(), options.back, Path(scratch))


if __name__ == "__main__":
    main()
