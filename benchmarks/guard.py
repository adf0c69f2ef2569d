"""Times `stillroom guard` on one changed file, and counts what each built-in rule finds in merged code."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path

from timing import environment, medians, seconds

from stillroom import Project
from stillroom.guard.baseline import Baseline
from stillroom.guard.builtin import builtin_rules
from stillroom.guard.review import review
from stillroom.knowledge.audit import audit
from stillroom.knowledge.guarding import present_sources
from stillroom.knowledge.packs import pack_rules
from stillroom.source.git import resolve_commit

STILLROOM = str(Path(sys.executable).with_name("stillroom"))
GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
EDITS = {
    "no finding": "def added_{}(value):\n    return value\n",
    "a finding": "def added_{}(values=[]):\n    return values\n",
}


def time_guard(repository: Path, file: str, rounds: int, scratch: Path) -> None:
    root, env = shutil.copytree(repository, scratch / repository.name, symlinks=True), environment(scratch / "home")
    for words in [] if (root / ".git").exists() else [["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]]:
        subprocess.run([*GIT, *words], cwd=root, check=True)
    seconds([STILLROOM, "bootstrap"], root, env)
    original, edits = (root / file).read_text("utf-8"), count()

    def after(edit: str) -> float:
        # Each edit is one that no cache has seen.
        (root / file).write_text(f"{original}\n\n{edit.format(next(edits))}", "utf-8")
        return seconds([STILLROOM, "guard", file], root, env)

    contenders = {"import polars": partial(seconds, [sys.executable, "-c", "import polars"], root, env)}
    times = medians(contenders | {f"guard, {name}": partial(after, edit) for name, edit in EDITS.items()}, rounds)
    print(f"{file}, {len(original.splitlines()):,} lines")
    for name, taken in times.items():
        print(f"{name:20} {taken:.3f} s  {taken / times['import polars']:.2f}x")
    sources = present_sources(Project(root, home=env["STILLROOM_HOME"]).workspace)
    started = time.process_time()
    audited = audit(sources)
    print(f"audit of {audited.files:,} files: {time.process_time() - started:.2f} s of CPU")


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
    parser.add_argument("--time", nargs=2, metavar=("REPOSITORY", "FILE"), help="FILE is a Python file in it")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--noise", nargs="+", type=Path, default=[], metavar="REPOSITORY", help="git checkouts")
    parser.add_argument("--back", type=int, default=100, help="how many commits of merged code to judge")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.time:
            time_guard(Path(options.time[0]).resolve(), options.time[1], options.rounds, Path(scratch))
        for repository in options.noise:
            count_noise(repository.resolve(), options.back, Path(scratch))


if __name__ == "__main__":
    main()
