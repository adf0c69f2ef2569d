import json
import subprocess
import sys

from stillroom.memory.times import parse_time
from stillroom.resonance.activity import event_table
from stillroom.resonance.strata.drift import Share, monthly_drift
from stillroom.resonance.strata.soul import GUARD, soul_weights
from stillroom.store.database import open_database
from stillroom.store.usage import UsageEvent, record_usage


def test_a_solved_note_finds_its_stuck_note(make_repo):
    repo = make_repo({"a.py": ""})
    export, login = (
        repo.project.note(text).memory for text in ("[卡住] the export job times out", "[stuck] login loops")
    )
    assert (export.phase, export.text) == ("stuck", "the export job times out")
    assert repo.project.note("[解决] something unrelated").earlier is None
    assert repo.project.note("page the export job by id", "solved").earlier.id == export.id
    assert f"It solves {login.id}" in repo.cli("note", "【解决】it was the cookie").out
    assert repo.cli("note", "x", "--solves", "m_none").code == 2
    notes = json.loads(repo.cli("strata", "--json").out)["notes"]
    assert {note["id"] for note in notes if note["solved_by"]} == {export.id, login.id}
    assert "solved by" in repo.cli("strata").out


def test_corrections_and_catches_gain_weight(either_database, make_repo, home):
    repo, database = make_repo({"a.py": ""}, "shop"), open_database(home)
    repo.project.note("Always sign commits.")
    repeated = [repo.project.note("Never use default exports.").memory.id for _ in range(2)][-1]
    with database.writing() as connection:
        catches = [UsageEvent(at, ("soul:no-print", "file:a.py"), agent=GUARD) for at in range(5)]
        record_usage(connection, "shop", [*catches, UsageEvent(9, ("soul:merely-read",))])
    weights = soul_weights(database, "shop")
    assert list(weights) == ["soul:no-print", f"soul:{repeated}"]
    assert weights["soul:no-print"] > weights[f"soul:{repeated}"] > 1


def test_drift_sets_each_month_beside_the_one_before():
    used = {"2024-12-31T23:59": ("a", "b"), "2025-01-01": ("a",), "2025-01-09": ("a", "z"), "2025-03-01": ("b",)}
    events = event_table(UsageEvent(parse_time(at) / 1000, keys) for at, keys in used.items())
    assert monthly_drift(events, {"a": "auth", "b": "billing"}, 2) == [
        Share("2025-03", "billing", 1, 0),
        Share("2025-01", "auth", 0.75, 0.5),
        Share("2025-01", "(other)", 0.25, 0),
        Share("2025-01", "billing", 0, 0.5),
    ]


def test_what_a_hook_needs_imports_nothing_heavy():
    code = "import sys, stillroom.resonance.strata.errors, stillroom.source.secrets; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sqlalchemy", "numpy", "pydantic", "detect_secrets", "polars"} & set(loaded)
