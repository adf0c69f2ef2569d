"""Jobs, sensors and schedules, and the running of them. `definitions` holds the code location."""
