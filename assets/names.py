"""The names that Dagster sees. Under a prefix, they keep clear of a team's own."""

import re
from dataclasses import dataclass
from functools import cached_property

import dagster as dg

from stillroom.errors import UsageError
from stillroom.knowledge.dimensions import all_dimensions


@dataclass(frozen=True)
class Names:
    prefix: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w*", self.prefix, re.ASCII):
            raise UsageError(f"the prefix {self.prefix!r} must be made of letters, digits and underscores")

    def name(self, bare: str) -> str:
        return f"{self.prefix}_{bare}" if self.prefix else bare

    def key(self, phase: str) -> dg.AssetKey:
        return dg.AssetKey([self.prefix, phase] if self.prefix else phase)

    @property
    def pool(self) -> str:
        return self.name("bootstrap")

    @cached_property
    def repositories(self) -> dg.DynamicPartitionsDefinition:
        return dg.DynamicPartitionsDefinition(name=self.name("repositories"))

    @cached_property
    def cells(self) -> dg.MultiPartitionsDefinition:
        dimensions = dg.StaticPartitionsDefinition(list(all_dimensions()))
        return dg.MultiPartitionsDefinition({"repository": self.repositories, "dimension": dimensions})

    def check(self, phase: str, name: str, description: str, partitions: dg.PartitionsDefinition) -> dg.AssetCheckSpec:
        return dg.AssetCheckSpec(name, asset=self.key(phase), description=description, partitions_def=partitions)


def cell_key(repository: str, dimension: str) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({"repository": repository, "dimension": dimension})
