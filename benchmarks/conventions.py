"""Scores the miner: maintainers' rules that it catches, and alarms that it raises on code that they merged."""

import argparse
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from timing import git

from stillroom import Project
from stillroom.guard.model import Verdict
from stillroom.syntax.languages import language_name


def cloned(checkout: Path, scratch: Path) -> Path:
    git(scratch, "clone", "-q", "--shared", str(checkout.resolve()))
    return scratch / checkout.name


def violations(verdict: Verdict) -> list[tuple[str, str]]:
    return [(finding.source, finding.rule) for finding in verdict.findings if finding.state == "violation"]


def score(cases: Path, corpus: Path, scratch: Path) -> Counter[str]:
    """A case is caught if, with the written rules gone, a mined one fires on its bad version only."""
    spec, root = tomllib.loads(cases.read_text("utf-8")), cloned(corpus / cases.stem, scratch)
    git(root, "rm", "-rq", "--ignore-unmatch", "--", *(f":(glob){pattern}" for pattern in spec["remove"]))
    git(root, "commit", "-qm", "Remove the written rules")
    project = Project(root, home=scratch / "home")
    project.bootstrap(skip_guard=True)
    totals: Counter[str] = Counter()
    for case in spec["case"]:
        file, fired = root / case["path"], {}
        file.parent.mkdir(parents=True, exist_ok=True)
        for version in ("good", "bad"):
            file.write_text(case[version], "utf-8")
            fired[version] = set(violations(project.guard([file])))
        file.unlink()
        is_caught = any(source == "mined" for source, _ in fired["bad"] - fired["good"])
        totals.update(cases=1, caught=is_caught, alarms=bool(fired["good"]))
        print(
            "caught" if is_caught else "missed",
            f"{cases.stem}/{case['id']}",
            *(f"alarm: {r}" for _, r in fired["good"]),
        )
    return totals


def replay(checkout: Path, back: int, scratch: Path) -> None:
    root = cloned(checkout, scratch)
    tip, past = git(root, "rev-parse", "HEAD", f"HEAD~{back}").split()
    git(root, "checkout", "-q", past)
    project = Project(root, home=scratch / "home")
    project.bootstrap(skip_guard=True)
    git(root, "checkout", "-q", tip)
    found = Counter(violations(project.guard(since=past)))
    rows = (
        row.split("\t", 2) for row in git(root, "diff", "-z", "--numstat", "--no-renames", past, tip).split("\0") if row
    )
    added = sum(int(count) for count, _, path in rows if count != "-" and language_name(path))
    print(
        f"{checkout.name}: {found.total()} violations in {added:,} lines, {1000 * found.total() / added:.1f} per 1,000"
    )
    for (source, rule), count in found.most_common(5):
        print(f"  {count} {source} {rule}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of git checkouts")
    parser.add_argument("--cases", type=Path, nargs="*", default=[], help="TOML files, each named after a checkout")
    parser.add_argument("--replay", nargs="*", default=[], help="checkouts to mine as they were, and guard as they are")
    parser.add_argument("--back", type=int, default=100, help="how many commits a replay goes back")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        totals = sum((score(cases, arguments.corpus, Path(folder)) for cases in arguments.cases), Counter[str]())
        if totals:
            print(f"caught {totals['caught']} of {totals['cases']}, false alarms on {totals['alarms']}")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.replay:
            replay(arguments.corpus / name, arguments.back, Path(folder))


if __name__ == "__main__":
    main()
