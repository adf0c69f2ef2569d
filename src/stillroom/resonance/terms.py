"""The terms of many texts at once."""

import re
from collections.abc import Container, Sequence
from functools import cache
from itertools import chain

import polars as pl

from stillroom.memory.words import stem, words
from stillroom.resonance.question import DETAIL_WEIGHT, split_task, term_id
from stillroom.syntax.pool import batched, in_parallel, worker_count

SCHEMA = pl.Schema({"row": pl.UInt32(), "term": pl.UInt32(), "count": pl.Float32()})
_LONG_WORD = re.compile("[a-z]{7,30}")
_SHORTEST_PART = 4
_POOL_FROM_WORDS = 25_000


def count_terms(texts: Sequence[str]) -> pl.DataFrame:
    """How often each text holds each term. Python sees each distinct word once, however often it occurs."""
    if not any(texts):
        return SCHEMA.to_frame()
    chunks = (
        pl.DataFrame({"chunk": texts}, {"chunk": pl.String})
        .lazy()
        .with_row_index("row")
        .with_columns(pl.col("chunk").str.extract_all(r"\w+"))
        .explode("chunk")
        .drop_nulls()
        .collect()
    )
    distinct = chunks["chunk"].unique().to_list()
    found = _terms_of_many(distinct)
    # Flat, since polars takes in a list of lists one Series at a time.
    owners = [chunk for chunk, terms in zip(distinct, found, strict=True) for _ in terms]
    terms = pl.DataFrame(
        [owners, list(chain.from_iterable(found))], {"chunk": pl.String, "term": pl.UInt32}, orient="col"
    )
    counted = chunks.lazy().join(terms.lazy(), on="chunk").group_by("row", "term").len("count")
    return counted.cast(SCHEMA).collect()


def _terms_of_many(chunks: list[str]) -> list[list[int]]:
    if len(chunks) < _POOL_FROM_WORDS or (workers := worker_count()) == 1:
        return _terms_of(chunks)
    done = in_parallel(_terms_of, batched(chunks, len, workers), workers)
    return [terms for batch, found in done for terms in found or _terms_of(batch)]


def _terms_of(chunks: list[str]) -> list[list[int]]:
    return [list(map(term_id, words(chunk, characters=True))) for chunk in chunks]


def count_fields(*fields: Sequence[str]) -> list[pl.DataFrame]:
    """`count_terms` for each of some lists of one length, in one pass, since they share most of their words."""
    counted, count = count_terms([text for texts in zip(*fields, strict=True) for text in texts]), len(fields)
    return [counted.filter(pl.col("row") % count == at).with_columns(pl.col("row") // count) for at in range(count)]


def weigh_tasks(tasks: Sequence[str]) -> pl.DataFrame:
    """The weights that `question.weigh_terms` gives, for many tasks."""
    parts = count_terms([part for task in tasks for part in split_task(task)])
    weight = pl.when(pl.col("row") % 2 == 0).then(1.0).otherwise(DETAIL_WEIGHT)
    return parts.group_by(pl.col("row") // 2, "term").agg(count=weight.max()).cast(SCHEMA)


def compound_parts(names: Sequence[str], known: Container[int]) -> list[str]:
    """For each name, the known words that start or end its run-together ones: `appcontext` holds `context`."""

    @cache
    def parts(word: str) -> str:
        ends = (end for length in range(_SHORTEST_PART, len(word) - 2) for end in (word[:length], word[-length:]))
        found = {stem(end): end for end in ends if term_id(stem(end)) in known}
        found.pop(stem(word), None)
        return " ".join(found.values())

    return [" ".join(map(parts, _LONG_WORD.findall(name))) for name in names]
