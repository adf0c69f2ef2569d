"""Precision and recall of keyless extraction and of contradiction handling, on the model-labelled sets."""

import re
import tempfile
from pathlib import Path

from stillroom.memory.consolidation import Consolidator
from stillroom.memory.extraction import extract_statements
from stillroom.memory.model import Candidate, Message
from stillroom.store.database import open_database

DATA = Path(__file__).parents[1] / "tests" / "memory" / "data"
OUTCOMES = {"add": "both", "update": "same", "merge": "same", "replace": "replace"}


def cases(name):
    return [line for line in (DATA / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def judge_statements(split):
    """The label, our verdict and the text of each case."""
    for line in cases(f"statements-{split}.txt"):
        label, speaker, text = line.split(" ", 2)
        found = extract_statements([Message("m", {"u": "user", "a": "assistant"}[speaker], text, 0)])
        yield label, "keep" if found else "drop", text


def judge_pairs(split, database):
    with database.writing() as connection:
        for number, line in enumerate(cases(f"pairs-{split}.txt")):
            label, older, newer = line.split(" | ")
            consolidator = Consolidator(connection, f"{split}-{number}", "conversation")
            consolidator.take(Candidate(older, "fact", 5, "older"))
            yield label, OUTCOMES[consolidator.take(Candidate(newer, "fact", 5, "newer")).action], f"{older} | {newer}"


def precision_and_recall(judged, positive):
    right = sum(label == verdict == positive for label, verdict, _ in judged)
    claimed, wanted = (sum(case[side] == positive for case in judged) for side in (1, 0))
    return right / max(claimed, 1), right / max(wanted, 1)


def report(show_errors=False):
    with tempfile.TemporaryDirectory() as home:
        database = open_database(Path(home))
        for split in sorted(path.stem.partition("-")[2] for path in DATA.glob("statements-*.txt")):
            statements, pairs = list(judge_statements(split)), list(judge_pairs(split, database))
            for task, judged, positive in (
                ("extraction", statements, "keep"),
                ("contradiction", pairs, "replace"),
                ("duplicate", pairs, "same"),
            ):
                chinese = [case for case in judged if re.search("[\u4e00-\u9fff]", case[2])]
                figures = (*precision_and_recall(judged, positive), *precision_and_recall(chinese, positive))
                print(
                    f"{task}, {split}, {len(judged)} cases:",
                    "precision {:.2f} recall {:.2f} (Chinese {:.2f}, {:.2f})".format(*figures),
                )
            for label, verdict, text in (statements + pairs) if show_errors else ():
                if label != verdict:
                    print(f"  {verdict}, not {label}: {text}")
        database.engine.dispose()
