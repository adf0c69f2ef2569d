"""The analyst that fills the dimensions."""

import dagster as dg
from pydantic import Field

from stillroom.analysts.analyst import Analyst
from stillroom.resources.analysts import DEFAULT, KINDS, make_analyst


class AnalystResource(dg.ConfigurableResource["AnalystResource"]):
    """Who fills the dimensions. The miner needs no key and no network."""

    kind: str = Field(default=DEFAULT, description=f"One of: {', '.join(KINDS)}.")

    def open(self) -> Analyst:
        return make_analyst(self.kind)
