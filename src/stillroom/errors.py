"""Failures that a user can act on. Each message is one line that names the cause and the mend."""


class StillroomError(Exception):
    """A run that failed."""

    exit_code = 1

    def __str__(self) -> str:
        # A message may quote a repository's file names, which can hold terminal escapes or bytes that are no text.
        return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in super().__str__())


class UsageError(StillroomError):
    """Bad usage or bad input."""

    exit_code = 2
