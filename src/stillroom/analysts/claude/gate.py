"""Whether an analysis is good enough to make recipes from. Only citations that held count."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from stillroom.analysts.analyst import Gate
from stillroom.analysts.claude.findings import Notebook

PASS_AT, RETRY_FROM = 50, 30
LEAST_CHARACTERS, LEAST_FILES = 500, 3
WEIGHTS = {"depth": 0.3, "breadth": 0.2, "evidence": 0.3, "coherence": 0.2}


class Judgement(NamedTuple):
    action: Literal["pass", "retry", "degrade"]
    gate: Gate


def judge(summary: str, notebook: Notebook, useful_calls: Sequence[str], calls: int) -> Judgement:
    """`useful_calls` names the tool of each call that worked."""
    findings, files = notebook.findings, len(notebook.files)
    layout = sum(bool(re.search(mark, summary, re.MULTILINE)) for mark in (r"^#+ ", r"^\s*([-*]|\d+\.) "))
    parts = {
        "depth": 15 * files + 5 * sum(len(finding.evidence) for finding in findings),
        "breadth": 20 * len(set(useful_calls)) + 40 * len(useful_calls) / max(calls, 1),
        "evidence": 60 * len(findings) / max(len(notebook.claims), 1) + 10 * len(findings),
        "coherence": min(40, len(summary) / 12.5) + 20 * layout + min(20, 7 * len(findings)),
    }
    scores = {name: min(100, round(value)) for name, value in parts.items()}
    score = round(sum(WEIGHTS[name] * value for name, value in scores.items()))
    needs = {
        f"its score is {score}, below {PASS_AT}": score >= PASS_AT,
        f"its summary has {len(summary)} characters, below {LEAST_CHARACTERS}": len(summary) >= LEAST_CHARACTERS,
        f"its verified citations cover {files} files, below {LEAST_FILES}": files >= LEAST_FILES,
    }
    faults = [fault for fault, is_met in needs.items() if not is_met]
    reason = "; ".join([*faults, ", ".join(f"{name} {value}" for name, value in scores.items())])
    action: Literal["retry", "degrade"] = "retry" if score >= RETRY_FROM else "degrade"
    return Judgement(action if faults else "pass", Gate(not faults, score, reason))
