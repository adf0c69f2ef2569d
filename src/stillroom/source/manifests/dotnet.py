""".NET projects, with versions from central package management."""

from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from posixpath import dirname

from stillroom.source.manifests.formats import xml
from stillroom.source.manifests.model import Dependency, Package, above


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    project = xml(texts[path])
    if not path.endswith(".csproj"):
        return
    props = next(above(path, texts, "Directory.Packages.props"), path)
    central = {entry.get("Include"): entry.get("Version", "") for entry in xml(texts[props]).iter("PackageVersion")}
    packages = (
        Dependency(
            name,
            entry.get("Version") or entry.findtext("Version") or entry.get("VersionOverride") or central.get(name, ""),
            (entry.get("PrivateAssets") or entry.findtext("PrivateAssets", "")).lower() == "all",
        )
        for entry in project.iter("PackageReference")
        if (name := entry.get("Include"))
    )
    projects = (Dependency(_stem(name)) for entry in project.iter("ProjectReference") if (name := entry.get("Include")))
    yield Package(_stem(path), dirname(path), "dotnet", path, (*packages, *projects))


def _stem(path: str) -> str:
    return PureWindowsPath(path).stem
