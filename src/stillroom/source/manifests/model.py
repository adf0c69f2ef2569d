"""What a manifest declares, in the same terms for every ecosystem."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from posixpath import join

import msgspec

from stillroom.source.paths import folders_above


class Dependency(msgspec.Struct, frozen=True):
    name: str
    version: str = ""
    """As written; one that is fetched from an address is just `url`."""
    development: bool = False


class Package(msgspec.Struct, frozen=True):
    """A build target: a package, module, crate or project."""

    name: str
    """What other code imports it by, where the ecosystem has such a name. A reader leaves it empty if none is given."""
    folder: str
    """Relative to the root, which is the empty string."""
    ecosystem: str
    manifest: str
    dependencies: tuple[Dependency, ...] = ()
    commands: tuple[tuple[str, str], ...] = ()
    """The programs that it installs, each with what it starts."""
    mapped: tuple[tuple[str, str], ...] = ()
    """Module names that it maps to folders of other names, each with that folder."""


Reader = Callable[[str, Mapping[str, str]], Iterable[Package]]
"""From a manifest's path, and the text of every manifest, to the packages that it declares."""


def above(path: str, texts: Mapping[str, str], *names: str) -> Iterator[str]:
    """The manifests of these names beside a path and in the folders above it, nearest first."""
    return (found for folder in folders_above(path) for name in names if (found := join(folder, name)) in texts)
