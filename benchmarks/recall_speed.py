"""The timings of `recall.py`. Rivals run in turns, and each figure is a median."""

import os
import random
import sys
import time
from datetime import UTC, datetime
from functools import partial

import msgspec
import numpy as np
from recall_plain import PageRank, original_matrix
from timing import STILLROOM, in_turns, run, timed

from stillroom import Project
from stillroom.resonance.activity import Activity, event_table
from stillroom.resonance.build import in_matrix_order
from stillroom.resonance.engine import Resonance
from stillroom.resonance.links import cold_start, transition_matrix
from stillroom.resonance.model import ORIGINAL, Settings
from stillroom.resonance.plain import from_records
from stillroom.resonance.published import Published
from stillroom.store.database import open_database
from stillroom.store.usage import PLANES, UsageEvent, node, record_usage

START = 1_700_000_000
DAY = 86_400
# The peak is read inside the child, since a forked child's `ru_maxrss` starts from its parent's. It needs Linux.
REBUILD = """
import pathlib, sys, stillroom
stillroom.Project(sys.argv[1]).rebuild_matrix(full=True)
status = pathlib.Path("/proc/self/status")
print(status.read_text().partition("VmHWM:")[2].split()[0] if status.exists() else 0)
"""
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def invent_words(chance, count):
    return ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(count)]


def ask_all(ask, tasks):
    return lambda: [ask(task) for task in tasks]


def row(measure, ours, other, what, per=1):
    print(
        f"| {measure} | {ours * 1000 / per:,.3f} ms | {other * 1000 / per:,.3f} ms, {what} | {other / ours:.2f} |",
        flush=True,
    )


def small():
    """500 nodes, and 90 days of tasks that link 5% of all pairs."""
    chance = random.Random(1)
    words = invent_words(chance, 800)
    items = [
        {"id": f"n{number}", "text": " ".join(chance.sample(words, 8)), "plane": PLANES[number % 4]}
        for number in range(500)
    ]

    def task(used):
        return " ".join([chance.choice(item["text"].split()) for item in used] + chance.sample(words, 2))

    history = [
        {
            "at": datetime.fromtimestamp(START + chance.random() * 90 * DAY, UTC).isoformat(),
            "task": task(used := chance.sample(items, 5)),
            "used": [item["id"] for item in used],
        }
        for _ in range(640)
    ]
    tasks = [task(chance.sample(items, 4)) for _ in range(200)]
    builds = {
        "original constants": partial(Resonance.build, items, history, settings=ORIGINAL),
        "defaults without the fit": partial(Resonance.build, items, history, settings=Settings(ranking="mix")),
        "defaults": partial(Resonance.build, items, history),
    }

    def build_plain():
        return PageRank(items, original_matrix(items, history))

    listed, events = from_records(items, history)
    listed = in_matrix_order(listed)

    def build_matrix():
        keys = [item.key for item in listed]
        cold = cold_start(listed, (), {key: place for place, key in enumerate(keys)}, ORIGINAL)
        planes = np.array([PLANES.index(item.plane) for item in listed])
        return transition_matrix(Activity.of(event_table(events), keys), cold, planes, ORIGINAL)

    row("500 nodes: events to matrix", *in_turns(31, build_matrix, partial(original_matrix, items, history)), "plain")
    *ours, plain = in_turns(15, *builds.values(), build_plain)
    for name, taken in zip(builds, ours, strict=True):
        row(f"500 nodes: checked records to matrix and text index, {name}", taken, plain, "plain")
    engine = builds["defaults"]()
    ranking, recalling, plain = in_turns(
        9, *(ask_all(ask, tasks) for ask in (engine.rank, engine.recall, build_plain().rank))
    )
    row(
        f"500 nodes ({len(engine.matrix.transitions.values) / 500**2:.1%} dense): query",
        ranking,
        plain,
        "plain",
        len(tasks),
    )
    row("500 nodes: query with threshold, budget and reasons", recalling, plain, "plain, without", len(tasks))


def invent_usage(chance, names, words):
    """A year of conversations: each turn is a prompt and ten calls, mostly within one neighbourhood of nodes."""
    for turn in range(100_000):
        at, centre = START + turn * 300, int(len(names) * chance.random() ** 2)
        prompt = " ".join(names[centre].split("_")[:2] + chance.choices(words, k=6))
        for call in range(10):
            at += chance.expovariate(1 / 20)
            near = chance.random() < 0.85
            place = centre + int(chance.gauss(0, 12)) if near else int(len(names) * chance.random() ** 6)
            used = names[(turn * 10 + call if call == 9 and turn % 10 == 0 else place) % len(names)]
            yield UsageEvent(at, (node("skill", used),), prompt, f"c{turn // 8}", "", f"{turn}.{call}")


def large(scratch, scan_seconds):
    chance = random.Random(2)
    words = invent_words(chance, 20_000)
    names = [f"{'_'.join(chance.sample(words, 3))}_{number}" for number in range(100_000)]
    (folder := scratch / "large").mkdir()
    project = Project(folder)
    (folder / "items").write_bytes(msgspec.json.Encoder().encode_lines([{"id": name} for name in names]))
    (folder / "history").touch()
    project.import_usage(folder / "history", folder / "items")
    with open_database(project.workspace.home).writing() as connection:
        record_usage(connection, project.workspace.identity.repository, invent_usage(chance, names, words))
    start = time.perf_counter()
    kilobytes = int(run([sys.executable, "-c", REBUILD, folder], folder))
    row(
        f"100,000 nodes, 1,000,000 events: rebuild ({kilobytes / 2**20:.2f} GB)",
        time.perf_counter() - start,
        scan_seconds,
        "cold scan",
    )

    published = Published(project.workspace)
    matrix = published.engine().matrix
    items = [{"id": key, "text": key.partition(":")[2]} for key in matrix.registry.keys]
    plain = PageRank(items, matrix.transitions.to_scipy(len(items)))
    tasks = [" ".join(chance.choice(names).split("_")[:2] + chance.choices(words, k=4)) for _ in range(8)]
    ours, theirs = in_turns(3, ask_all(project.recall, tasks), ask_all(plain.rank, tasks))
    row(f"100,000 nodes ({len(matrix.transitions.values):,} edges): warm recall", ours, theirs, "plain", len(tasks))
    pointer = str(project.workspace.snapshots.pointer_path("matrix"))
    check, stat = in_turns(2000, published.engine, partial(os.stat, pointer))
    row("check for a new matrix", check, stat, "one stat")


def report_speed(tree, scratch):
    print("\n| measure | stillroom | compared with | times as fast |\n|---|---|---|---|")
    small()
    large(scratch, timed(run, [STILLROOM, "scan"], tree))
