"""Materialisations that are reported one by one, with the provenance from which Dagster tells what is stale.

An asset's own result would give every partition of its run one data version, and let them fail only together.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import dagster as dg
from dagster._core.definitions import data_version as versions
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster._core.definitions.partitions.utils import get_tags_from_multi_partition_key

from stillroom.assets.metadata import Result
from stillroom.assets.names import Names
from stillroom.assets.phases import PARENT
from stillroom.resources.inputs import learning_version

Event = dg.AssetMaterialization | dg.AssetCheckEvaluation


@dataclass
class Reporter:
    instance: dg.DagsterInstance
    names: Names
    _inputs: dict[str, dict[str, str]] = field(default_factory=dict)

    def events(self, phase: str, partition: str, result: Result) -> Iterator[Event]:
        """Store each event before asking for the next: a check points at the materialisation before it."""
        key = self.names.key(phase)
        yield dg.AssetMaterialization(
            key, metadata=result.metadata, partition=partition, tags=self._tags(phase, partition, result)
        )
        self._inputs.pop(phase, None)
        for check in result.check_results:
            target = self._latest(dg.AssetRecordsFilter(key, asset_partitions=[partition]))
            yield dg.AssetCheckEvaluation(
                asset_key=key,
                check_name=check.check_name or "",
                passed=check.passed,
                metadata=check.metadata,
                severity=check.severity,
                partition=partition,
                target_materialization_data=target
                and AssetCheckEvaluationTargetMaterializationData(
                    storage_id=target.storage_id, run_id=target.run_id, timestamp=target.timestamp
                ),
            )

    def _tags(self, phase: str, partition: str, result: Result) -> dict[str, str]:
        tags = {
            versions.CODE_VERSION_TAG: learning_version(),
            versions.DATA_VERSION_TAG: (result.data_version or versions.UNKNOWN_DATA_VERSION).value,
            versions.DATA_VERSION_IS_USER_PROVIDED_TAG: "true",
        }
        if isinstance(partition, dg.MultiPartitionKey):
            tags |= get_tags_from_multi_partition_key(partition)
        return tags | self._input_tags(PARENT[phase]) if phase in PARENT else tags

    def _input_tags(self, phase: str) -> dict[str, str]:
        if phase not in self._inputs and (record := self._latest(key := self.names.key(phase))):
            version = versions.extract_data_version_from_entry(record.event_log_entry) or versions.UNKNOWN_DATA_VERSION
            self._inputs[phase] = {
                versions.get_input_data_version_tag(key): version.value,
                versions.get_input_event_pointer_tag(key): str(record.storage_id),
            }
        return self._inputs.get(phase, {})

    def _latest(self, which: dg.AssetKey | dg.AssetRecordsFilter) -> dg.EventLogRecord | None:
        return next(iter(self.instance.fetch_materializations(which, limit=1).records), None)
