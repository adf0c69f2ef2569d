"""The memory store's benchmarks, each through a real gateway on loopback.

python benchmarks/memory.py LOCOMO [labelled] [recall] [seed] [scale] [--messages N]
python benchmarks/memory.py LOCOMO --fit > src/stillroom/memory/data/ranking.toml

LOCOMO is locomo10.zip or locomo10.json of snap-research/locomo; its talk is also the text of `seed` and `scale`.
"""

import argparse
import json
import math
import os
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import mean, median

import memory_labelled
import memory_locomo
from clients import KEY, Gateway
from timing import environment, timed

from stillroom.memory.embeddings import SETTING, Embedder
from stillroom.memory.message_index import current_outline
from stillroom.memory.message_search import search_messages
from stillroom.memory.messages import store_messages
from stillroom.memory.model import Message
from stillroom.memory.tuning import Extraction, Tuning
from stillroom.memory.words import STOP_WORDS
from stillroom.store.database import open_database

SESSION_MESSAGES = 500


def gateway(home, **variables):
    return Gateway.started(environment(home) | {"STILLROOM_HOME": str(home), SETTING: ""} | variables)


def labelled(options, folder):
    memory_labelled.report(options.errors)


def recall(options, folder):
    for name, model, plain in (("no model", "", False), ("no model, bare text", "", True), ("embeddings", "1", False)):
        with gateway(folder / "recall", **{SETTING: model}) as call:
            recalls = memory_locomo.recall(memory_locomo.load(options.locomo, plain), call, f"{model}{plain}")
        every, unseen = ([value for talk in part for value in talk] for part in (recalls, recalls[1::2]))
        print(
            f"LoCoMo Recall@10, {name}: {mean(every):.3f} of {len(every)}; {mean(unseen):.3f} on the half not fitted to"
        )


def seed(options, folder):
    sessions, waits = [], 1
    for number, talk in enumerate(memory_locomo.load(options.locomo)):
        turns = [turn["content"] for session in talk.sessions.values() for turn in session]
        rounds = [
            [
                {"role": role, "content": text}
                for role, text in zip(("user", "assistant"), turns[2 * at :], strict=False)
            ]
            for at in range(19 if number < 3 else 18)
        ]
        rounds[0][0]["content"] += f" Always run check {number} before a release."
        sessions.append({"sessionKey": f"talk-{number}", "conversations": rounds})
        waits += math.ceil(len(rounds) / 5)
    fixture = folder / "fixture.json"
    fixture.write_text(json.dumps(sessions))
    with gateway(folder / "seed") as call:
        for poll_ms in (500, 10):
            command = [
                sys.executable,
                "-m",
                "stillroom",
                "seed",
                "-q",
                "-i",
                fixture,
                "-e",
                call.address,
                "--api-key",
                KEY,
            ]
            seconds = timed(subprocess.check_call, [*command, "-s", str(poll_ms), "--poll-ms", str(poll_ms)])
            total, forced = call("conversation/query", {}, str(poll_ms))["total"], waits * poll_ms / 1000
            assert call("core/read", {}, str(poll_ms))["content"]
            print(
                f"seed {total} messages to L3, polls of {poll_ms} ms: {seconds:.1f} s,",
                f"{seconds / forced:.2f}x the {forced:.1f} s forced",
            )


def scale(options, folder):
    talks, chance = memory_locomo.load(options.locomo), random.Random(0)
    turns = [turn["content"] for talk in talks for session in talk.sessions.values() for turn in session]
    # Each text also names one of many tickets, so that the vocabulary keeps growing as a real one does.
    texts = [f"{chance.choice(turns)} ticket {chance.randrange(200_000)}" for _ in range(options.messages)]
    print(f"stored and indexed {len(texts):,} messages in {timed(_fill, folder / 'full', texts):.0f} s")
    bare = sqlite3.connect(folder / "bare.sqlite")
    with bare:
        bare.execute("create virtual table texts using fts5(text, tokenize = porter)")
        bare.executemany("insert into texts values (?)", zip(texts))

    def bare_search(query):
        terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query.lower()) if word not in STOP_WORDS)
        bare.execute("select text from texts where texts match ? order by rank limit 10", [terms]).fetchall()

    with closing(bare), gateway(folder / "full") as full, gateway(folder / "empty") as empty:
        adds = {full: [], empty: []}
        for number in range(500):
            messages = [
                {"role": role, "content": chance.choice(turns), "id": f"{role}{number}"}
                for role in ("user", "assistant")
            ]
            for call, times in adds.items():
                times.append(
                    timed(call, "conversation/add", {"session_id": f"new-{number // 20}", "messages": messages})
                )
        _compare("add, against an empty store", adds[full], adds[empty])

        def search(query):
            assert full("conversation/search", {"query": query, "limit": 10})["messages"]

        print(f"first search: {timed(search, 'ticket'):.2f} s")
        questions = [question for talk in talks for question, _ in talk.questions]
        long_words = sorted(
            {word for question in questions for word in re.findall(r"\b[a-z]{6,}", question)}
            & set(" ".join(texts[:50_000]).split()) - STOP_WORDS
        )
        kinds = {
            "questions": chance.sample(questions, 40),
            "single words": chance.sample(long_words, 100),
            "rare numbers": [text.split()[-1] for text in chance.sample(texts, 100)],
        }
        for kind, queries in kinds.items():
            ours, theirs = zip(*((timed(search, query), timed(bare_search, query)) for query in queries), strict=True)
            _compare(f"search for {kind} over HTTP, against bare FTS5 in process", ours, theirs)
        direct = partial(search_messages, open_database(folder / "full"), "default", limit=10)
        ours, theirs = zip(*((timed(direct, query), timed(bare_search, query)) for query in queries), strict=True)
        _compare(f"search for {kind} in process", ours, theirs)
        floor = median(timed(full, "core/read", {}) for _ in range(100))
        print(f"the cheapest call over HTTP: median {1000 * floor:.2f} ms")
        if (status := Path(f"/proc/{full.process.pid}/status")).exists():
            print(f"server's peak memory: {int(re.search(r'VmHWM:[^0-9]+([0-9]+)', status.read_text())[1]) // 1024} MB")


def _fill(home, texts):
    """The gateway's own way of storing and indexing, without HTTP or extraction."""
    database, stored_only = open_database(home), Tuning(extraction=Extraction(enabled=False))
    for start in range(0, len(texts), 40 * SESSION_MESSAGES):
        with database.writing() as connection:
            for first in range(start, min(start + 40 * SESSION_MESSAGES, len(texts)), SESSION_MESSAGES):
                numbered = enumerate(texts[first : first + SESSION_MESSAGES], first)
                messages = [Message(f"msg-{os.urandom(10).hex()}", "user", text, 60_000 * at) for at, text in numbered]
                store_messages(connection, "default", f"old-{first}", messages, stored_only)
    current_outline(database, "default")
    database.engine.dispose()


def _compare(subject, ours, theirs):
    figures = (
        f"{name} {1000 * of(ours):.2f} ms / {1000 * of(theirs):.2f} ms = {of(ours) / of(theirs):.2f}x"
        for name, of in (("median", median), ("mean", mean))
    )
    print(f"{subject}: {'; '.join(figures)}")


def fit(options, folder):
    print("# The weight of each signal in message_search.py, as `benchmarks/memory.py --fit` finds them.")
    for name, embedder in (("words_alone", None), ("with_embeddings", Embedder())):
        weights = memory_locomo.fit(memory_locomo.load(options.locomo)[::2], open_database(folder / name), embedder)
        print(f"\n[{name}]", *(f"{signal} = {weight}" for signal, weight in weights.items()), sep="\n")


def main():
    parts = {part.__name__: part for part in (labelled, recall, seed, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--errors", action="store_true", help="list the labelled cases that are judged wrongly")
    parser.add_argument("--fit", action="store_true", help="fit the ranking to every other conversation")
    options = parser.parse_args()
    os.environ.pop("STILLROOM_DATABASE_URL", None)
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for part in [fit] if options.fit else [parts[name] for name in options.parts or parts]:
            part(options, Path(folder))


if __name__ == "__main__":
    main()
