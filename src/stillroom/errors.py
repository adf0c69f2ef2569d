"""Failures that a user can act on. Each message is one line that names the cause and the mend."""


class StillroomError(Exception):
    """A run that failed."""

    exit_code = 1


class UsageError(StillroomError):
    """Bad usage or bad input."""

    exit_code = 2
