"""Scores the call graph against type checkers' answers: a folder with `score_calls.py` and `NAME.tsv.gz` files."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import environment

QUERY = "select file, line, name, target_file, target_line from calls"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds a checkout named after each answer file")
    parser.add_argument("answers", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        env, calls = environment(Path(scratch)), Path(scratch, "calls.tsv")
        for truth in sorted(options.answers.glob("*.tsv.gz")):
            name = truth.name.removesuffix(".tsv.gz")
            stillroom = [sys.executable, "-m", "stillroom", "-C", options.corpus / name]
            subprocess.run([*stillroom, "scan"], env=env, check=True, capture_output=True)
            calls.write_bytes(subprocess.check_output([*stillroom, "sql", QUERY, "--format", "tsv"], env=env))
            score = subprocess.check_output(
                [sys.executable, options.answers / "score_calls.py", truth, calls], text=True
            )
            print(f"{name}: {score}", end="")


if __name__ == "__main__":
    main()
