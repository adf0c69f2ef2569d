# The settings of stillroom's Dagster instance. They are copied to STILLROOM_HOME/dagster whenever it is opened,
# with the place of the event log added. To use other settings, name another instance in STILLROOM_DAGSTER_HOME.
telemetry:
  enabled: false

nux:
  enabled: false

# Each run spreads its parsing over the machine's cores already.
concurrency:
  runs:
    max_concurrent_runs: 2

run_retries:
  enabled: true
  max_retries: 2 # Here as well as on the job, whose tags a backfill's runs do not get.

run_monitoring:
  enabled: true
  max_runtime_seconds: 14400

# Capturing a step's output starts processes, and would take over the terminal's progress display.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# Without this, a run that the daemon launches prints each of its events. The event log gets them at any level.
python_logs:
  python_log_level: INFO

retention:
  sensor:
    purge_after_days:
      skipped: 1
      failure: 30
      success: 30
