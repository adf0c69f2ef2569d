"""Where attention went, month by month."""

from collections import defaultdict
from collections.abc import Mapping

import msgspec
import polars as pl

UNCLUSTERED = "(other)"


class Share(msgspec.Struct, frozen=True):
    month: str
    cluster: str
    share: float
    previous: float
    """Its share of the calendar month before."""


def monthly_drift(events: pl.DataFrame, cluster_of: Mapping[str, str], months: int) -> list[Share]:
    """The latest months with any usage, in UTC, newest first. An event counts once, split among what it used."""
    attention = (
        events.filter(pl.col("used").list.len() > 0)
        .select(
            "used",
            month=pl.from_epoch(pl.col("at").cast(pl.Int64), "s").dt.strftime("%Y-%m"),
            weight=1 / pl.col("used").list.len(),
        )
        .explode("used")
        .group_by("month", "used")
        .agg(pl.col("weight").sum())
        .select("month", "used", share=pl.col("weight") / pl.col("weight").sum().over("month"))
    )
    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for month, key, share in attention.iter_rows():
        shares[month][cluster_of.get(key, UNCLUSTERED)] += share
    drift = []
    for month in sorted(shares, reverse=True)[:months]:
        current, previous = shares[month], shares.get(_month_before(month), {})
        rows = (
            Share(month, name, *(round(each.get(name, 0), 4) for each in (current, previous)))
            for name in {*current, *previous}
        )
        drift += sorted(rows, key=lambda row: (-row.share, -row.previous, row.cluster))
    return drift


def _month_before(month: str) -> str:
    year, number = divmod(int(month[:4]) * 12 + int(month[5:]) - 2, 12)
    return f"{year:04}-{number + 1:02}"
