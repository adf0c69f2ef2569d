"""Builds a matrix from items and usage events."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from stillroom.resonance import links
from stillroom.resonance.activity import Activity
from stillroom.resonance.fit import Examples, default_weights, fit_weights
from stillroom.resonance.index import Counts, build_postings, familiarity
from stillroom.resonance.links import Link
from stillroom.resonance.matrix import Matrix, Registry
from stillroom.resonance.model import Item, Settings
from stillroom.resonance.question import shortened, split_task
from stillroom.resonance.rows import TINY, Floats, Rows
from stillroom.resonance.signals import LEXICAL_SIGNALS, read_task
from stillroom.resonance.terms import SCHEMA, compound_parts, count_fields, weigh_tasks
from stillroom.store.usage import PLANES

VOTING_TASKS = 20_000
REPLAYED_TASKS = 300
FEWEST_REPLAYED = 20
_REPLAYED_SCORES = 10_000_000
RECENT_HALF_LIFE_DAYS = 30
_SUMMARY_CHARACTERS = 400
_RARE_SHARE = 1e-3
_RARE_PLANE = 0.02
_TEST = re.compile("test|spec", re.IGNORECASE)
_NAMELESS = ("index", "__init__", "mod", "main")


@dataclass(frozen=True)
class Catalogue:
    """The nodes, and what is known of them before any use."""

    items: Sequence[Item]
    """In the order of `in_matrix_order`."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """A node's key to the names that it defines."""
    content: pl.DataFrame = field(default_factory=SCHEMA.to_frame)
    """The terms of each item's whole text."""
    links: Sequence[Link] = ()
    emphasis: Mapping[str, float] = field(default_factory=dict)
    """Factors on the chances of some nodes."""


def in_matrix_order(items: Sequence[Item]) -> list[Item]:
    """One item for each key, the last that was given."""
    distinct = {(PLANES.index(item.plane), item.id): item for item in items}
    return [distinct[place] for place in sorted(distinct)]


class Builder:
    """Does the work that does not depend on the moment once, since the fit needs the matrix of an earlier one too."""

    def __init__(
        self,
        catalogue: Catalogue,
        events: pl.DataFrame,
        settings: Settings,
        embedder: str = "",
        embed: Callable[[Sequence[str]], Floats] | None = None,
    ) -> None:
        items = catalogue.items
        self._settings, self._embedder = settings, embedder
        self._keys = [item.key for item in items]
        self.activity = Activity.of(events, self._keys)
        self._planes = np.array([PLANES.index(item.plane) for item in items], np.int8)
        edges = self._planes.searchsorted(np.arange(len(PLANES) + 1)).tolist()
        self._spans = {str(plane): (edges[at], edges[at + 1]) for at, plane in enumerate(PLANES)}
        self._summaries = {
            at: shortened(item.text, _SUMMARY_CHARACTERS)
            for at, item in enumerate(items)
            if item.text not in ("", item.id)
        }
        places = {key: place for place, key in enumerate(self._keys)}
        self._cold = links.cold_start(items, catalogue.links, places, settings)
        self._emphasis = np.log([catalogue.emphasis.get(key, 1) for key in self._keys])
        stems, self._groups = _classify(items)

        text_alone = settings.ranking == "walk" and not settings.vote_share
        self._voters = self.activity.described[slice(0) if text_alone else slice(-VOTING_TASKS, None)]
        self._tasks: list[str] = self.activity.task_texts.gather(self._voters).to_list()
        self._titles = [shortened(split_task(task)[0]) for task in self._tasks]
        names = [_name(item) for item in items]
        symbols = [catalogue.symbols.get(key, "") for key in self._keys]
        tasks = weigh_tasks(self._tasks)
        parts = compound_parts(stems, set(tasks["term"].unique().to_list()))
        texts = [[f"{text} {extra}" for text, extra in zip(field, parts, strict=True)] for field in (names, stems)]
        fields = [*count_fields(*texts, symbols), catalogue.content]
        self.defaults = default_weights(self._profile(catalogue))
        self._counts = Counts.of(*((terms, len(items)) for terms in fields), (tasks, len(self._tasks)))
        self._vectors = embed([*names, *self._tasks]) if embed else np.zeros((0, 0), np.float32)

    def build(self) -> Matrix:
        matrix = self._matrix(self.activity, len(self._voters))
        examples = self.replay() if self._settings.ranking == "fitted" else None
        for name, defaults in {self._embedder: self.defaults, "": self.defaults[:LEXICAL_SIGNALS]}.items():
            matrix.registry.weights[name] = (fit_weights(examples, defaults) if examples else defaults).tolist()
        return matrix

    def replay(self) -> Examples | None:
        """The latest tasks, put to the matrix as it was before them."""
        count = min(REPLAYED_TASKS, len(self._voters) // 3, _REPLAYED_SCORES // max(len(self._keys), 1))
        if count < FEWEST_REPLAYED:
            return None
        first = len(self._voters) - count
        earlier = self.activity.before(self._voters[first])
        matrix, members, size = self._matrix(earlier, first), Rows.of(self.activity.members), len(self._keys)
        # A file that had never been used may not have existed yet, and would be all too easy to find.
        eligible = (np.bincount(earlier.node, minlength=size) > 0) | (self._planes != PLANES.index("file"))
        cases = (
            (
                read_task(matrix, self._tasks[at], vector=self._vectors[size + at] if self._embedder else None).signals,
                members.row(self._voters[at])[0],
            )
            for at in range(first, len(self._voters))
        )
        return Examples.of(cases, np.flatnonzero(eligible), self.defaults)

    def _profile(self, catalogue: Catalogue) -> str:
        used = self._planes[self.activity.node] if len(self.activity.node) else self._planes
        if 2 * np.count_nonzero(used == PLANES.index("file")) <= len(used):
            return "skills"
        return "contents" if 2 * catalogue.content["row"].n_unique() > len(self._keys) else "paths"

    def _matrix(self, activity: Activity, tasks: int) -> Matrix:
        settings, size, voters, groups = self._settings, len(self._keys), self._voters[:tasks], self._groups
        transitions, fading = links.transition_matrix(activity, self._cold, self._planes, settings)
        days, sizes = fading.day(activity.task_at), activity.task_sizes
        retained, members = fading.retained[days], activity.members
        frequency = retained @ members

        ballots = members[voters]
        counts = self._counts._replace(tasks=self._counts.tasks[:tasks])
        postings, rarity = build_postings(counts, ballots, retained[voters], self._planes, groups)

        attention = (retained / sizes) @ members
        attention /= attention.sum() + TINY
        kind_and_folder = groups.indices.reshape(size, 2).T.astype(np.int64, order="C")
        group_attention = (attention @ groups) / groups.sum(axis=0)
        recent = (0.5 ** ((days.max(initial=0) - days) / RECENT_HALF_LIFE_DAYS) / np.sqrt(sizes)) @ members
        priors = [
            (frequency == 0) & frequency.any(),
            np.log1p(recent / (recent.sum() + TINY) / _RARE_SHARE),
            *np.log1p(group_attention / _RARE_SHARE)[kind_and_folder],
            np.log1p(np.bincount(self._planes, attention)[self._planes] / _RARE_PLANE) + self._emphasis,
        ]
        return Matrix(
            Registry(
                self._keys,
                self._summaries,
                self._spans,
                self._titles[:tasks],
                groups.shape[1],
                settings,
                self._embedder,
            ),
            transitions=Rows.of(transitions),
            dead=(np.diff(transitions.indptr) == 0).astype(np.float64),
            company=((retained * np.minimum(sizes - 1, links.LARGEST_TASK)) @ members + 0.5) / (frequency + 0.5),
            terms=counts.terms,
            rarity=rarity,
            familiarity=familiarity(counts),
            postings=postings,
            task_nodes=Rows.of(ballots),
            task_weights=retained[voters] / np.sqrt(sizes[voters]),
            groups=kind_and_folder,
            priors=np.array(priors, np.float32),
            vectors=self._vectors[: size + tasks],
        )


def _name(item: Item) -> str:
    """What is matched as an item's name. The ids of memories and rules are not words."""
    if item.plane in ("memory", "soul") or item.id in item.text:
        return item.text or item.id
    return " ".join((item.id, item.text, *item.tags))


def _classify(items: Sequence[Item]) -> tuple[list[str], csr_array]:
    """The short name by which people call each item, and a row for each that marks its kind and then its folder."""
    stems, groups = [], []
    numbers: dict[tuple[object, ...], int] = {}
    for item in items:
        kind: tuple[object, ...] = ()
        folder, stem = "", item.id if item.plane == "skill" else ""
        if item.plane == "file":
            folder, _, name = item.id.rpartition("/")
            stem = name.lstrip(".").partition(".")[0]
            stem = folder.rpartition("/")[2] if folder and stem in _NAMELESS else stem
            kind = (name[1:].rpartition(".")[2] if "." in name[1:] else "", bool(_TEST.search(item.id)))
        stems.append(stem)
        groups += [numbers.setdefault(key, len(numbers)) for key in ((0, item.plane, kind), (1, item.plane, folder))]
    marks = (np.ones(len(groups), np.float32), np.array(groups, np.int32), np.arange(0, len(groups) + 1, 2))
    return stems, csr_array(marks, shape=(len(items), len(numbers)))
