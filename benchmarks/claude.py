"""The Claude analyst's tokens, counted at a scripted loopback server. No real model is asked.

python benchmarks/claude.py CORPUS/Alamofire
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from timing import environment

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from claude.messages_api import NEVER, serving
from claude.scripted import Diligent, Tireless, is_analysis, subject_of

LEAST_BYTES = 6_000
"""The scripted model reads only files that fill a tool's answer."""
FROZEN = "networking-api"


class Trial:
    """A copy of the repository, with a home of its own."""

    def __init__(self, source, folder):
        self.root, self.env = Path(shutil.copytree(source, folder / source.name)), environment(folder / "home")

    def command(self, *words, **variables):
        command = [sys.executable, "-m", "stillroom", *words, "--json"]
        done = subprocess.run(command, cwd=self.root, env=self.env | variables, capture_output=True, text=True)
        return json.loads(done.stdout or sys.exit(done.stderr))

    def bootstrap(self, model, *flags, **variables):
        with serving(model) as api:
            report = self.command("bootstrap", "--analyst", "claude", *flags, **api.environment, **variables)
        if api.faults:
            sys.exit(f"the server refused a request: {api.faults[0]}")
        return report["claude"], api


def counted(api):
    totals = api.totals()
    read, written = totals["cache_read_input_tokens"], totals["cache_creation_input_tokens"]
    raw = totals["input_tokens"] + read + written
    return raw, raw - 0.9 * read, raw + totals["output_tokens"]


def accepted(report):
    return sum(effort["accepted"] for effort in report["dimensions"].values())


class Hostile(Diligent):
    """Never answers the first request of one dimension, and sends each recipe again with a false citation."""

    has_frozen = False

    def __call__(self, request):
        if subject_of(request) == FROZEN and not self.has_frozen:
            self.has_frozen = True
            return NEVER
        return super().__call__(request)

    def submissions(self, request):
        true = super().submissions(request)
        places = ({"file": "Invented.swift"}, {"line": 99_999}, {"line": 1})
        return true + [
            each | {"title": f"False {each['title']} {n}", "evidence": [each["evidence"][0] | places[n % 3]]}
            for n, each in enumerate(true)
        ]


def main(source, folder):
    trial = Trial(source, folder)
    estimate = trial.command("bootstrap", "--analyst", "claude", "--dry-run")
    rows = trial.command("sql", f"select path from files where size > {LEAST_BYTES} and role in ('source', 'test')")
    files = sorted(row["path"] for row in rows)

    report, api = trial.bootstrap(Diligent(files))
    (raw, weighted, _), candidates = counted(api), accepted(report)
    print(f"{len(report['dimensions'])} dimensions, {candidates} candidates, {len(api.requests)} requests")
    print(f"input tokens: {raw:,} raw; {weighted:,.0f} weighted; {weighted / candidates:,.0f} a candidate")
    shown = {}
    for request in filter(is_analysis, api.requests):
        shown[subject_of(request)] = request.raw

    print(f"no change: {len(trial.bootstrap(Diligent(files))[1].requests)} requests")

    edited = Diligent(files).files_for(FROZEN)[0]
    with (trial.root / edited).open("a") as file:
        file.write("\n// An edit.\n")
    code_of_it = re.compile(rf"{re.escape(edited)}(:1-\d+ of|: \w)")
    relied = sorted(name for name, text in shown.items() if code_of_it.search(text))
    model = Diligent(files)
    _, api = trial.bootstrap(model)
    redone = sorted({subject_of(request) for request in filter(is_analysis, api.requests)})
    print(f"after editing {edited}: redone {redone}; its code had been shown to {relied}")

    report, api = trial.bootstrap(Hostile(files), "--full", STILLROOM_STAGE_SECONDS="20")
    empty = sum(not effort["accepted"] for effort in report["dimensions"].values())
    false = sum(
        recipe["title"].startswith("False") for recipe in trial.command("recipes", "list", "--state", "pending")
    )
    rejected = sum(effort["rejected"] for effort in report["dimensions"].values())
    print(f"frozen model: {empty} dimensions empty. False evidence: {false} accepted, {rejected} rejected")

    report, api = trial.bootstrap(Tireless(files), "--full")
    outcomes = [effort["outcome"] for effort in report["dimensions"].values()]
    print(
        f"every turn used: {counted(api)[2]:,} tokens in {len(api.requests)} requests; the cap is "
        f"{estimate['token_cap']:,} and --dry-run's most {estimate['most_tokens']:,}; "
        f"dimensions: {dict(Counter(outcomes))}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
