# Laid over dagster.yaml when STILLROOM_BROKER_URL is set.
storage:
  postgres:
    postgres_url: { env: STILLROOM_DATABASE_URL }

run_launcher:
  module: stillroom.pipelines.fleet
  class: WatchfulLauncher
  config:
    broker: { env: STILLROOM_BROKER_URL }
    backend: { env: STILLROOM_BROKER_URL }

# The workers set the pace. A run waits for one of them, and that wait is no fault.
concurrency:
  runs:
    max_concurrent_runs: 32

run_monitoring:
  enabled: true
  start_timeout_seconds: 14400
  max_runtime_seconds: 14400
  poll_interval_seconds: 10
  max_resume_run_attempts: 0
