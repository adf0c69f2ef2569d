"""Usage events as arrays: who was used when, and in which task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from stillroom.resonance.rows import Floats, Indices
from stillroom.store.usage import UsageEvent

EVENTS = pl.Schema(
    {
        "at": pl.Float64(),
        "conversation": pl.String(),
        "agent": pl.String(),
        "task": pl.String(),
        "used": pl.List(pl.String()),
    }
)
NO_STREAM = -1


def event_table(events: Iterable[UsageEvent]) -> pl.DataFrame:
    listed = list(events)
    columns = {name: [getattr(event, name) for event in listed] for name in EVENTS}
    # Polars splits strings ten times as fast as it takes in lists.
    columns["used"] = list(map("\0".join, columns["used"]))
    return pl.DataFrame(columns, {**EVENTS, "used": pl.String}).with_columns(pl.col("used").str.split("\0"))


@dataclass(frozen=True)
class Activity:
    """An entry for each use of a node, ordered by stream and time. Tasks are numbered from the oldest."""

    size: int
    node: Indices
    at: Floats
    stream: Indices
    """One agent in one conversation."""
    task: Indices
    task_at: Floats
    task_texts: pl.Series

    @classmethod
    def of(cls, events: pl.DataFrame, keys: Sequence[str]) -> "Activity":
        """The result does not depend on the order of the events. Uses of unknown nodes are left out."""
        places = pl.LazyFrame({"used": keys}, {"used": pl.String}).with_row_index("node")
        alone = pl.col("conversation") == ""
        new_stream = pl.any_horizontal(
            pl.col(name).ne_missing(pl.col(name).shift()) for name in ("conversation", "agent")
        )
        new_task = new_stream | alone | (pl.col("task") == "") | pl.col("task").ne_missing(pl.col("task").shift())
        uses = (
            events.lazy()
            .with_columns(tie=pl.col("task").hash() ^ pl.col("used").list.join("\0").hash())
            .sort("conversation", "agent", "at", "tie")
            .with_columns(
                stream=pl.when(alone).then(NO_STREAM).otherwise(new_stream.cum_sum().cast(pl.Int64)),
                run=new_task.cum_sum(),
            )
            .select("at", "stream", "run", "task", "used")
            .explode("used")
            .join(places, on="used", maintain_order="left")
            .collect()
        )
        run, at = uses["run"].to_numpy(), uses["at"].to_numpy()
        lasts = np.flatnonzero(np.diff(run, append=0))
        oldest_first = at[lasts].argsort(kind="stable")
        task = oldest_first.argsort().repeat(np.diff(lasts, prepend=-1))
        lasts = lasts[oldest_first]
        node = uses["node"].to_numpy().astype(np.int32)
        return cls(len(keys), node, at, uses["stream"].to_numpy(), task, at[lasts], uses["task"].gather(lasts))

    def before(self, task: int) -> "Activity":
        kept = self.task < task
        uses = (self.node[kept], self.at[kept], self.stream[kept], self.task[kept])
        return Activity(self.size, *uses, self.task_at[:task], self.task_texts[:task])

    @cached_property
    def members(self) -> csr_array:
        """1 for each node of each task."""
        shape = (len(self.task_at), self.size)
        members = csr_array((np.ones(len(self.node), np.float32), (self.task.astype(np.int32), self.node)), shape=shape)
        members.data[:] = 1
        return members

    @cached_property
    def task_sizes(self) -> Indices:
        return np.diff(self.members.indptr)

    @cached_property
    def described(self) -> Indices:
        """The tasks that have a text."""
        return np.flatnonzero((self.task_texts != "").to_numpy())
