"""What a manifest declares, in the same terms for every ecosystem."""

from collections.abc import Callable, Iterable, Mapping

import msgspec


class Dependency(msgspec.Struct, frozen=True):
    name: str
    version: str = ""
    development: bool = False


class Package(msgspec.Struct, frozen=True):
    """A build target: a package, module, crate or project."""

    name: str
    """What other code imports it by, where the ecosystem has such a name."""
    folder: str
    """Relative to the root, which is the empty string."""
    ecosystem: str
    manifest: str
    dependencies: tuple[Dependency, ...] = ()


Reader = Callable[[str, Mapping[str, str]], Iterable[Package]]
"""From a manifest's path, and the text of every manifest, to the packages that it declares."""
