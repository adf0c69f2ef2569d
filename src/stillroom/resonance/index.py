"""The text index: one row of postings for each term, over the fields of nodes and of past tasks."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from stillroom.resonance.links import row_numbers, scale_rows
from stillroom.resonance.rows import TINY, Floats, Indices, Rows

_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_LIFT_SCALE = 9
_LIFT_DOUBT = 30
_LAST_TERM = np.array([2**32 - 1], np.uint32)


class Counts(NamedTuple):
    """Term counts over one vocabulary, a row for each node or task."""

    terms: Indices
    names: csr_array
    stems: csr_array
    symbols: csr_array
    content: csr_array
    tasks: csr_array

    @classmethod
    def of(cls, *tables: tuple[pl.DataFrame, int]) -> "Counts":
        """From tables of `terms.SCHEMA`, each with its number of rows."""
        # With the last possible id at its end, a search of the vocabulary always lands inside it.
        ids = [table["term"].to_numpy() for table, _ in tables]
        terms, columns = np.unique(np.concatenate([*ids, _LAST_TERM]), return_inverse=True)
        parts = np.split(columns.astype(np.int32), np.cumsum([len(part) for part in ids]))
        matrices = [
            csr_array((table["count"].to_numpy(), (table["row"].to_numpy().astype(np.int32), part)), (rows, len(terms)))
            for (table, rows), part in zip(tables, parts, strict=False)
        ]
        return cls(terms, *matrices)


def build_postings(
    counts: Counts, members: csr_array, retained: Floats, planes: Indices, groups: csr_array
) -> tuple[Rows, Floats]:
    """The postings, and each term's rarity among tasks.

    `members` and `retained` have a row for each counted task; `groups` has a row of memberships for each node.
    """
    names, tasks = counts.names, counts.tasks
    rarity = _rarity(tasks)
    uses = members.sum(axis=0)
    names_used = members @ scale_rows(names, 1 / np.sqrt(uses + 1))
    # A word is telling if tasks that say it go on to use something named by it: `cookie` is, `fix` is not.
    said = retained @ tasks
    telling = np.sqrt((retained @ tasks.multiply(names_used > 0) + 0.5) / (said + 1))
    stem_rarity = _rarity(counts.stems)
    stems = _scale_terms(counts.stems.sign(), stem_rarity)
    wording = _scale_terms(tasks, rarity)
    # A word that every task says tells little, however few files hold it.
    unusual = rarity / rarity.max()
    fields = [
        _scale_terms(_bm25(names, planes), telling),
        _bm25(counts.symbols, planes),
        _scale_terms(_bm25(counts.content, planes), unusual),
        _scale_terms(scale_rows(stems, 1 / (stems.sum(axis=1) + TINY)), telling),
        _bm25(tasks + names_used, np.zeros(tasks.shape[0], np.int8)),
        _scale_terms(scale_rows(wording, 1 / (np.sqrt(wording.power(2).sum(axis=1)) + TINY)), rarity),
        _lifts(tasks, scale_rows(members, retained / np.diff(members.indptr)) @ groups, said, retained.sum()),
    ]
    return Rows.of(csr_array(vstack(fields, format="csr").T)), rarity


def familiarity(counts: Counts) -> Floats:
    """From 0 to 1, how much at home each term is: a word that one file mentions less so than one in a name."""
    fields = ((counts.names, 3), (counts.symbols, 2), (counts.tasks, 1), (counts.content, 1))
    holders = sum(weight * np.bincount(field.indices, minlength=len(counts.terms)) for field, weight in fields)
    return np.asarray(holders / (holders + 0.5), np.float32)


def _lifts(tasks: csr_array, attention: csr_array, said: Floats, total: float) -> csr_array:
    """For each group, how much more attention than usual it gets from the tasks that say a term: naive Bayes."""
    together = csr_array(attention.T) @ tasks
    usual = attention.sum(axis=0) / (total + TINY)
    lifts = _scale_terms(scale_rows(together, 1 / (usual + TINY)), _LIFT_SCALE / (said + _LIFT_DOUBT))
    lifts.data = np.log1p(lifts.data)
    return lifts


def _rarity(counts: csr_array) -> Floats:
    holding = np.bincount(counts.indices, minlength=counts.shape[1])
    texts = np.count_nonzero(np.diff(counts.indptr))
    return np.asarray(np.log1p((texts - holding + 0.5) / (holding + 0.5)), np.float32)


def _bm25(counts: csr_array, groups: Indices) -> csr_array:
    """A text's length is judged within its group, since a memory's sentence is not a long path."""
    lengths = counts.sum(axis=1)
    usual = np.bincount(groups, lengths) / np.maximum(np.bincount(groups, lengths > 0), 1)
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / (usual[groups] + TINY))
    values = counts.data * (_SATURATION + 1) / (counts.data + damping.astype(np.float32)[row_numbers(counts)])
    return csr_array((values * _rarity(counts).take(counts.indices), counts.indices, counts.indptr), counts.shape)


def _scale_terms(counts: csr_array, factors: Floats) -> csr_array:
    values = counts.data * factors.astype(np.float32).take(counts.indices)
    return csr_array((values, counts.indices, counts.indptr), counts.shape)
