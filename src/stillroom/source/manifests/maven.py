"""Maven projects, named `group:artifact`."""

import re
from collections.abc import Iterator, Mapping
from posixpath import dirname
from xml.etree.ElementTree import Element

from stillroom.source.manifests.formats import xml
from stillroom.source.manifests.model import Dependency, Package, above


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    project = xml(texts[path])
    lineage = [xml(texts[pom]) for pom in above(path, texts, "pom.xml")] if project.find("parent") is not None else []
    outermost_first = [*reversed(lineage), project]
    properties = {entry.tag: entry.text or "" for pom in outermost_first for entry in pom.iterfind("properties/*")}
    for key in ("groupId", "artifactId", "version"):
        properties[f"project.parent.{key}"] = project.findtext(f"parent/{key}", "")
        properties[f"project.{key}"] = project.findtext(key) or properties[f"project.parent.{key}"]

    def expanded(text: str) -> str:
        return re.sub(r"\$\{([\w.-]+)\}", lambda found: properties.get(found[1], found[0])[:200], text).strip()

    def coordinates(element: Element) -> str:
        return ":".join(expanded(element.findtext(key, "")) for key in ("groupId", "artifactId"))

    managed = {
        coordinates(entry): entry.findtext("version", "")
        for pom in outermost_first
        for entry in pom.iterfind("dependencyManagement/dependencies/dependency")
    }
    dependencies = tuple(
        Dependency(
            coordinates(entry),
            expanded(entry.findtext("version") or managed.get(coordinates(entry), "")),
            entry.findtext("scope", "").strip() == "test",
        )
        for entry in project.iterfind("dependencies/dependency")
    )
    name = ":".join(expanded(properties[f"project.{key}"]) for key in ("groupId", "artifactId"))
    yield Package(name, dirname(path), "maven", path, dependencies)
