"""LoCoMo's turn Recall@10 through `conversation/search`, and the fitting of the ranking's weights.

LoCoMo (Maharana et al., arXiv:2402.17753) is CC BY-NC, so its data is not kept here. A turn is sent as `Speaker: text`,
with its image's caption if it has one, at the time of its session.
"""

import json
import re
import zipfile
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from stillroom.memory.message_search import gather_evidence
from stillroom.memory.messages import Sent, accept_messages
from stillroom.memory.times import parse_time

ADVERSARIAL = 5
PENALTY = 0.3


class Talk(NamedTuple):
    sessions: dict[str, list[dict]]
    questions: list[tuple[str, set[str]]]


def load(path, plain=False):
    """From `locomo10.zip` or `locomo10.json`. `plain` leaves out speakers' names and captions."""
    if not zipfile.is_zipfile(path):
        return [_talk(each["conversation"], each["qa"], plain) for each in json.loads(path.read_bytes())]
    with zipfile.ZipFile(path) as archive:
        talks = [
            json.loads(archive.read(name)) for name in sorted(archive.namelist()) if re.search(r"/\d+\.json$", name)
        ]
    return [_talk(each, each["qa"], plain) for each in talks]


def _talk(talk, questions, plain):
    sessions = {}
    for name in filter(re.compile(r"session_\d+").fullmatch, talk):
        at = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat()
        sessions[name] = [
            {
                "id": turn["dia_id"],
                "role": "user" if turn["speaker"] == talk["speaker_a"] else "assistant",
                "content": turn["text"]
                if plain
                else f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}".strip(),
                "timestamp": at,
            }
            for turn in talk[name]
        ]
    turns = {turn["id"] for session in sessions.values() for turn in session}
    asked = [
        (each["question"], turns.intersection(re.findall(r"D\d+:\d+", " ".join(each.get("evidence", [])))))
        for each in questions
        if each["category"] != ADVERSARIAL
    ]
    return Talk(sessions, [(question, evidence) for question, evidence in asked if evidence])


def recall(talks, call, prefix):
    """For each conversation, the recall of each of its questions."""
    recalls = []
    for number, talk in enumerate(talks):
        service, turn_of = f"{prefix}-{number}", {}
        for name, turns in talk.sessions.items():
            ids = call("conversation/add", {"session_id": name, "messages": turns}, service)["accepted_ids"]
            turn_of.update(zip(ids, (turn["id"] for turn in turns), strict=True))
        recalls.append([])
        for question, evidence in talk.questions:
            hits = call("conversation/search", {"query": question, "limit": 10}, service)["messages"]
            recalls[-1].append(len(evidence & {turn_of[hit["id"]] for hit in hits}) / len(evidence))
    return recalls


def fit(talks, database, embedder):
    """Softmax regression over the candidates of each question."""
    signals, wanted = [], []
    for number, talk in enumerate(talks):
        with database.writing() as connection:
            for name, turns in talk.sessions.items():
                sent = [
                    Sent(turn["role"], turn["content"], parse_time(turn["timestamp"]), turn["id"]) for turn in turns
                ]
                accept_messages(connection, str(number), name, sent)
        order = np.array([turn["id"] for turns in talk.sessions.values() for turn in turns])
        for question, evidence in talk.questions:
            if found := gather_evidence(database, str(number), question, embedder=embedder):
                names = list(found.signals)
                signals.append(np.array(list(found.signals.values()), float).T)
                wanted.append(np.isin(order[found.positions], list(evidence)) / len(evidence))
    sizes = [len(each) for each in wanted]
    table, target, starts = np.concatenate(signals), np.concatenate(wanted), np.cumsum([0, *sizes[:-1]])
    mass = np.add.reduceat(target, starts)

    def loss(weights):
        scores = table @ weights
        odds = np.exp(scores - scores.max())
        sums = np.add.reduceat(odds, starts)
        value = mass @ np.log(sums) - target @ (scores - scores.max()) + PENALTY * weights @ weights
        return value, table.T @ (odds * np.repeat(mass / sums, sizes) - target) + 2 * PENALTY * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, weights.round(1).tolist(), strict=True))
