"""Recall's accuracy and speed, beside plain baselines in the same run.

    python benchmarks/recall.py SETS CORPUS [--only accuracy|speed] [--embeddings MODEL]

SETS holds a folder for each set, with items, history and queries as gzipped JSON Lines, and `source.json`. CORPUS holds
a clone for each set that has a split commit, under the set's name, and a large tree for the timings (`--large`).
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import fmean

from recall_plain import BM25, plain_pagerank
from recall_speed import report_speed

from stillroom import Project
from stillroom.source.jsonl import read_jsonl

K = 5


def rows(path):
    return [row for _, row in read_jsonl(path, dict)]


def check_out(clone, commit, folder):
    """A repository that holds nothing later than the commit."""
    subprocess.run(["git", "init", "-q", folder], check=True)
    subprocess.run(["git", "-C", folder, "fetch", "-q", "--no-tags", clone.resolve(), commit], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "-q", "FETCH_HEAD"], check=True)
    return Project(folder)


def score(queries, rankings):
    hits = [len(set(ranked[:K]) & set(query["expected"])) for query, ranked in zip(queries, rankings, strict=True)]
    return fmean(hit / len(set(query["expected"])) for hit, query in zip(hits, queries, strict=True)), fmean(hits) / K


def measure_set(folder, corpus, scratch, embeddings):
    """Recall and precision of each method. Only the scoring sees a query's answers."""
    paths = {name: folder / f"{name}.jsonl.gz" for name in ("items", "history", "queries")}
    items, history, queries = map(rows, paths.values())
    baselines = {"BM25": BM25(items), "plain PageRank": plain_pagerank(items, history)}
    rankings = {name: [method.rank(query["task"]) for query in queries] for name, method in baselines.items()}
    (scratch / "plain").mkdir(parents=True)
    projects = {"import usage": Project(scratch / "plain")}
    projects["import usage"].import_usage(paths["history"], paths["items"])
    if commit := json.loads((folder / "source.json").read_text()).get("split_commit"):
        projects["checkout"] = check_out(corpus / folder.name, commit, scratch / folder.name)
        projects["checkout"].scan()
    for model in dict.fromkeys(["", embeddings]):
        os.environ["STILLROOM_EMBEDDINGS"] = model
        for name, project in projects.items():
            project.rebuild_matrix()
            label = f"stillroom, {name}{', embeddings' if model else ''}"
            rankings[label] = [ranking.ranked for ranking in project.recall_batch(paths["queries"], K)]
    del os.environ["STILLROOM_EMBEDDINGS"]
    return {name: score(queries, ranked) for name, ranked in rankings.items()}


def report_accuracy(sets, corpus, scratch, embeddings):
    folders = sorted(path.parent for path in sets.glob("*/queries.jsonl.gz"))
    results = [measure_set(folder, corpus, scratch / folder.name, embeddings) for folder in folders]
    print(f"| Recall@{K} / Precision@{K} |", " | ".join(folder.name for folder in folders), "| mean |")
    print("|---" * (len(folders) + 2) + "|")
    for method in dict.fromkeys(name for result in results for name in result):
        scores = [result.get(method) for result in results]
        scores.append(tuple(map(fmean, zip(*filter(None, scores), strict=True))))
        print(f"| {method} |", " | ".join("{:.3f} / {:.3f}".format(*pair) if pair else "" for pair in scores), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=("accuracy", "speed"))
    parser.add_argument("--embeddings", default="", metavar="MODEL", help="also measure with this model")
    parser.add_argument("--large", default="django", help="the tree in CORPUS for the timings")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["STILLROOM_HOME"] = f"{scratch}/home"
        if arguments.only != "speed":
            report_accuracy(arguments.sets, arguments.corpus, Path(scratch), arguments.embeddings)
        if arguments.only != "accuracy":
            report_speed(arguments.corpus / arguments.large, Path(scratch))


if __name__ == "__main__":
    main()
