"""Project memory for coding agents."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stillroom.errors import StillroomError, UsageError
    from stillroom.project import Project

__all__ = ["Project", "StillroomError", "UsageError", "__version__"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Hooks and parser workers import this package too, and must not pay for the API.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("stillroom.project" if name == "Project" else "stillroom.errors"), name)
