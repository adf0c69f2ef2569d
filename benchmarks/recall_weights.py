"""Derives the default weights of `stillroom.resonance.signals`, and shows how they do on each source.

    python benchmarks/recall_weights.py --repositories CLONE... --logs FOLDER...

A repository is wound back by some hundreds of commits, whose messages are then the tasks. A log is a folder with
`items.jsonl.gz` and `history.jsonl.gz`; only its history is used. Name no repository that `recall.py` measures.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
from recall import K, check_out, rows

from stillroom import Project
from stillroom.resonance.activity import EVENTS, event_table
from stillroom.resonance.build import Builder, Catalogue, in_matrix_order
from stillroom.resonance.fit import Examples, default_weights, fit_weights
from stillroom.resonance.log import all_usage
from stillroom.resonance.model import Settings
from stillroom.resonance.plain import from_records
from stillroom.resonance.signals import DEFAULT_WEIGHTS, LEXICAL_SIGNALS, PROFILES, read_task
from stillroom.resonance.sources import Sources
from stillroom.source.git import git
from stillroom.source.history import read_history

WOUND_BACK = 250
PULL = 2


def later_tasks(builder, later):
    matrix = builder.build()
    cases = (
        (read_task(matrix, task).signals, np.array(known))
        for task, used in later.select("task", "used").iter_rows()
        if (known := [matrix.places[key] for key in used if key in matrix.places])
    )
    return Examples.of(cases, np.arange(len(matrix.dead)), builder.defaults)


def from_repository(clone, scratch, settings):
    commit = git(clone, "rev-parse", f"HEAD~{WOUND_BACK}").decode().strip()
    project = check_out(clone, commit, scratch / clone.name)
    project.scan()
    sources, earlier = Sources(project.workspace), read_history(project.workspace)
    seen = {commit.id for commit in earlier}
    commits = [commit for commit in read_history(Project(clone).workspace) if commit.id not in seen][-WOUND_BACK:]
    events, later = (all_usage(EVENTS.to_frame(), part, sources.paths) for part in (earlier, commits))
    full = sources.catalogue(events, sources.content_terms(None))
    catalogues = {"paths": Catalogue(full.items), "contents": full}
    return {name: later_tasks(Builder(catalogue, events, settings), later) for name, catalogue in catalogues.items()}


def from_log(folder, settings):
    items, events = from_records(rows(folder / "items.jsonl.gz"), rows(folder / "history.jsonl.gz"))
    return {"skills": Builder(Catalogue(in_matrix_order(items)), event_table(events), settings).replay()}


def recall_of(examples, weights):
    best = np.argsort(-(examples.signals @ weights))[:, :K]
    return np.take_along_axis(examples.answers, best, axis=1).sum(axis=1).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repositories", type=Path, nargs="+", required=True)
    parser.add_argument("--logs", type=Path, nargs="+", required=True)
    arguments, settings = parser.parse_args(), Settings(ranking="mix")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["STILLROOM_HOME"] = f"{scratch}/home"
        found = {clone.name: from_repository(clone, Path(scratch), settings) for clone in arguments.repositories}
    found |= {folder.name: from_log(folder, settings) for folder in arguments.logs}
    columns = []
    for profile in PROFILES:
        examples = {name: profiles[profile] for name, profiles in found.items() if profile in profiles}
        pooled = Examples(*map(np.concatenate, zip(*examples.values(), strict=True)))
        columns.append(weights := fit_weights(pooled, default_weights(profile)[:LEXICAL_SIGNALS], PULL))
        print(f"# {profile}:", *(f"{name} {recall_of(each, weights):.3f}" for name, each in examples.items()))
    for name, weights in zip(DEFAULT_WEIGHTS, np.transpose(columns).tolist(), strict=False):
        print(f'"{name}": {tuple(round(weight, 2) for weight in weights)},')


if __name__ == "__main__":
    main()
