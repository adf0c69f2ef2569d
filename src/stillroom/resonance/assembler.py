"""From scores to a short list with reasons, or to nothing."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from stillroom.memory.words import stem, words
from stillroom.resonance.matrix import Matrix
from stillroom.resonance.model import BUDGET, PER_PLANE, Recalled
from stillroom.resonance.question import shortened, split_task, term_id, weigh_terms
from stillroom.resonance.rows import Floats, Indices, Rows, best_first
from stillroom.resonance.signals import LEXICAL_SIGNALS, Reading
from stillroom.store.usage import PLANES, UsageEvent

CHARACTERS_A_TOKEN = 4
_HALF_KNOWN_VOCABULARY = 2000
"""A vocabulary of this size holds about half the words of any task, by chance."""
_LEAST_CHANCE = 0.02
_LEAST_LIFT = 10
"""Among thousands of nodes no chance is large, so for one that the task names this many even shares are enough."""
_LEAST_COVER = 0.3
_ENOUGH_WORDS = 2
_LEAST_SPREAD = 0.02
_FAINT_SPREAD = 0.001
_LEAST_ATTACHMENT = 0.15
_LEAST_LIKENESS = 0.15
_SAME_TASK = 0.4
_RELATED_COSINE = 0.35
_WORDS_SHOWN = 3
_ERRAND_WORDS = frozenset(words("add allow change fix implement improve make new remove support update use"))
"""They say what to do and not what to, so they are a reason only where there is no other."""
_NONE = -1
_VERBS = ("matches", "defines", "mentions")
"""For the first of a matrix's `NODE_FIELDS`."""


class _Match(Struct):
    verb: str
    word: str
    is_errand: bool


class Assembler:
    def __init__(self, matrix: Matrix, task: str, reading: Reading, scores: Floats, in_use: Collection[str]) -> None:
        self._matrix, self._task, self._reading, self._scores, self._in_use = matrix, task, reading, scores, in_use
        self._asked = sum(reading.asked.values())

    def assemble(
        self, planes: Collection[str], k: int | None, budget: int = BUDGET, latest: Sequence[UsageEvent] = ()
    ) -> list[Recalled]:
        """Planes take turns, in proportion to their quotas, until `k` or the budget runs out."""
        fresh = self._fresh(latest)
        quotas = {plane: k or PER_PLANE[plane] for plane in planes}
        likely = self._choose(quotas) if self._is_related() else {}
        turns = []
        for plane, quota in quotas.items():
            found = chain(fresh.get(plane, ()), likely.get(plane, ()))
            distinct = {item.id: item for item in found if f"{plane}:{item.id}" not in self._in_use}
            turns += [(at / PER_PLANE[plane], item) for at, item in enumerate(islice(distinct.values(), quota))]
        chosen = []
        for _, item in sorted(turns, key=lambda turn: (turn[0], turn[1].plane != "file")):
            cost = -(-len(f"{item.plane} {item.id} {item.summary} {item.why}".encode()) // CHARACTERS_A_TOKEN)
            if cost <= budget:
                budget -= cost
                chosen.append(item)
        return sorted(chosen[:k], key=lambda item: list(PER_PLANE).index(item.plane))

    def _is_related(self) -> bool:
        """Whether the task's words are more at home here than those of any task would be."""
        matrix, reading = self._matrix, self._reading
        by_chance = len(matrix.terms) / (len(matrix.terms) + _HALF_KNOWN_VOCABULARY)
        familiar = float(reading.known @ matrix.familiarity.take(reading.terms))
        if familiar > matrix.registry.settings.threshold * by_chance * self._asked:
            return True
        return self._meaning is not None and bool(self._meaning.max() >= _RELATED_COSINE)

    def _choose(self, quotas: Mapping[str, int]) -> Mapping[str, list[Recalled]]:
        shares = {plane: self._likeliest(plane, quota) for plane, quota in quotas.items()}
        matched, summaries = self._matched_words([*chain(*shares.values())]), self._matrix.registry.summaries
        return {
            plane: [
                Recalled(self._id(place), plane, round(share, 4), summaries.get(place, ""), why)
                for place, share in found.items()
                if (why := self._why(place, matched[place]))
            ]
            for plane, found in shares.items()
        }

    def _likeliest(self, plane: str, quota: int) -> dict[int, float]:
        """The places of a plane's best supported nodes, each with its share of the plane's chances."""
        start, end = self._matrix.registry.planes[plane]
        if start == end:
            return {}
        scores = self._scores[start:end]
        # Whoever asks for more than the usual few wants the less likely too.
        least_chance = _LEAST_CHANCE / max(1, quota / PER_PLANE[plane]) ** 2
        supported = (self._chances[start:end] >= least_chance) & self._touched[start:end]
        if plane == "file":
            stands_out = self._chances[start:end] * len(self._scores) >= _LEAST_LIFT
            supported |= stands_out & (self._covered[start:end] > 0)
        else:
            supported |= self._evident[start:end]
        if plane in ("memory", "soul"):
            attached = self._attachment[start:end]
            supported |= attached >= _LEAST_ATTACHMENT
            # Many rules cover a likely file, so one that the task's own words name goes before them.
            scores = scores + attached + np.log1p(self._covered[start:end])
        places = supported.nonzero()[0]
        places = places[best_first(scores[places], quota + len(self._in_use))]
        return dict(zip((start + places).tolist(), _softmax(scores)[places].tolist(), strict=True))

    @cached_property
    def _evident(self) -> NDArray[np.bool_]:
        """What lets in a node that is no file: these are used less, so a chance among all nodes seldom would."""
        evident = self._covered >= min(_LEAST_COVER * self._asked, _ENOUGH_WORDS)
        evident |= self._reading.seeds + self._reading.spread >= _LEAST_SPREAD
        return evident if self._meaning is None else evident | (self._meaning >= _RELATED_COSINE)

    @cached_property
    def _chances(self) -> Floats:
        return _softmax(self._scores)

    @cached_property
    def _meaning(self) -> Floats | None:
        signals = self._reading.signals
        return signals[LEXICAL_SIGNALS] if len(signals) > LEXICAL_SIGNALS else None

    @cached_property
    def _touched(self) -> NDArray[np.bool_]:
        """Whether anything about the task, and not only popularity, leads to each node."""
        reading = self._reading
        evidence = reading.matches.sum(axis=0) + reading.seeds + reading.spread * (reading.spread > _FAINT_SPREAD)
        return np.asarray((evidence > 0) | (self._meaning is not None and self._meaning >= _RELATED_COSINE))

    @cached_property
    def _covered(self) -> Floats:
        """The weight of the task's words in each node's name or description."""
        return self._reading.postings.unweighted().combine(self._reading.known)[: len(self._scores)]

    @cached_property
    def _involvement(self) -> Floats:
        """The chance that the task is about each node, counting those that are open."""
        return np.asarray(np.minimum(np.maximum(self._reading.seeds, self._chances), 1) * self._touched)

    @cached_property
    def _leading(self) -> Indices:
        """What is open and what will be listed, so that a reason names nothing else."""
        opened = [self._matrix.places[key] for key in self._in_use if key in self._matrix.places]
        best = best_first(self._chances * self._touched, PER_PLANE["file"])
        leading: Indices = np.array(
            sorted({*opened, *best[self._involvement[best] >= _LEAST_CHANCE].tolist()}), np.int64
        )
        return leading[(-self._involvement[leading]).argsort(kind="stable")]

    @cached_property
    def _attachment(self) -> Floats:
        """The chance that the task is about a node that each node is linked to."""
        edges = self._matrix.transitions.select(self._leading, len(self._scores))
        return edges.unweighted().combine(self._involvement[self._leading])

    def _why(self, place: int, matched: Sequence[_Match]) -> str:
        """Up to two reasons; none for a node that has nothing worth saying."""
        reasons = [said] if (said := _saying([match for match in matched if not match.is_errand])) else []
        if (task := self._witnesses[place]) != _NONE:
            reasons.append(f'used for "{self._matrix.registry.tasks[task]}"')
        source = self._sources[place]
        if source != _NONE and (
            not reasons or (len(reasons) < 2 and self._involvement[source] > self._involvement[place])
        ):
            reasons.append(f"goes with {self._id(source)}")
        if not reasons and self._meaning is not None and self._meaning[place] >= _RELATED_COSINE:
            return "close in meaning"
        return "; ".join(reasons) or _saying(matched)

    def _matched_words(self, places: list[int]) -> dict[int, list[_Match]]:
        """For each of these nodes, the task's words that it holds: field by field, the weightiest first."""
        reading, size = self._reading, len(self._scores)
        postings = reading.postings
        wanted = np.zeros(postings.width, bool)
        wanted[: len(_VERBS) * size].reshape(-1, size)[:, places] = True
        hits = wanted.take(postings.columns).nonzero()[0]
        hits = hits[np.lexsort((-postings.values[hits], postings.columns[hits]))]
        terms = postings.lengths.cumsum().searchsorted(hits, "right").tolist()
        spellings, known = self._spellings(), reading.known.tolist()
        matched: dict[int, list[_Match]] = {place: [] for place in places}
        for column, term in zip(postings.columns[hits].tolist(), terms, strict=True):
            if known[term]:
                word = spellings[term]
                matched[column % size].append(_Match(_VERBS[column // size], word, stem(word.lower()) in _ERRAND_WORDS))
        return matched

    def _spellings(self) -> list[str]:
        """Each term of the task as it was typed."""
        text = "\n".join(split_task(self._task))
        typed = {term_id(term): word for word in re.findall(r"\w+", text) for term in words(word)}
        return [shortened(typed.get(term, "…"), 40) for term in self._reading.asked]

    @cached_property
    def _witnesses(self) -> Indices:
        """For each node, the likest past task that used it."""
        reading = self._reading
        alike = (reading.likeness >= _LEAST_LIKENESS).nonzero()[0]
        return self._last_holders(self._matrix.task_nodes, reading.voters[alike[reading.likeness[alike].argsort()]])

    @cached_property
    def _sources(self) -> Indices:
        """For each node, the first of the leading nodes that is linked to it."""
        return self._last_holders(self._matrix.transitions, self._leading[::-1])

    def _last_holders(self, rows: Rows, holders: Indices) -> Indices:
        found = np.full(len(self._scores), _NONE)
        for holder in holders.tolist():
            found[rows.row(holder)[0]] = holder
        return found

    def _id(self, place: int) -> str:
        return self._matrix.registry.keys[place].partition(":")[2]

    def _fresh(self, latest: Sequence[UsageEvent]) -> Mapping[str, list[Recalled]]:
        """What like tasks used since the matrix was built, newest first."""
        asked, found = self._reading.asked.keys(), {plane: list[Recalled]() for plane in map(str, PLANES)}
        terms = {task: weigh_terms(task).keys() for task in {event.task for event in latest}}
        for event in reversed(latest):
            likeness = len(asked & terms[event.task]) / (len(asked) * len(terms[event.task]) or 1) ** 0.5
            for key in event.used if likeness >= _SAME_TASK else ():
                plane, _, name = key.partition(":")
                # A memory or rule that the matrix lacks has no text to show.
                if plane in ("file", "skill"):
                    summary = self._matrix.registry.summaries.get(self._matrix.places.get(key, -1), "")
                    why = f'just used for "{shortened(split_task(event.task)[0])}"'
                    found[plane].append(Recalled(name, plane, round(likeness, 4), summary, why))
        return found


def _saying(matched: Sequence[_Match]) -> str:
    """The words of the first field that has any."""
    shown = dict.fromkeys([match.word for match in matched if match.verb == matched[0].verb])
    return f"{matched[0].verb} {', '.join(islice(shown, _WORDS_SHOWN))}" if matched else ""


def _softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())
