"""Gradle projects, named by their path in the build (`:sdk:trace`). Only what is written literally is read."""

import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from stillroom.source.manifests.formats import first, toml, without_slash_comments
from stillroom.source.manifests.model import Dependency, Package, above

_DECLARATION = re.compile(
    r"\b(\w*?(?i:implementation|api|compileOnly|runtimeOnly|compile|annotationProcessor|kapt|ksp|jmh))\b"
    r"[ \t]*(?:\(\s*)?"
    r"(?:(?:platform|enforcedPlatform|testFixtures)\()?"
    r"""(?:project\((?:path\s*[:=]\s*)?["'](?P<project>[\w:.-]+)|projects\.(?P<accessor>[\w.]+)|libs\.(?P<alias>[\w.]+)"""
    r"""|["'](?P<module>[\w.-]+:[\w.-]+)(?::(?P<version>[^"':@]*))?"""
    r"""|group\s*[:=]\s*["'](?P<group>[\w.-]+)["'],\s*name\s*[:=]\s*["'](?P<name>[\w.-]+)["']"""
    r"""(?:,\s*version\s*[:=]\s*["'](?P<named_version>[^"']*))?)"""
)
_PLUGIN = re.compile(r"""\b(?:id[ (]|apply[ (]plugin\s*[:=])\s*["']([\w.-]+)["']\)?(?:\s+version\s+["']([^"']+))?""")


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    if not basename(path).startswith("build."):
        return
    code, folder = without_slash_comments(texts[path]), dirname(path)
    settings = next(above(path, texts, "settings.gradle.kts", "settings.gradle"), "")
    catalog = _catalog(texts.get(next(above(path, texts, "gradle/libs.versions.toml"), ""), ""))
    plugins = [Dependency(*plugin) for plugin in _PLUGIN.findall(code)]
    plugins += [needed for alias in re.findall(r"\blibs\.(plugins\.[\w.]+)", code) for needed in catalog.get(alias, ())]
    dependencies = (
        *(
            Dependency(needed.name, needed.version, bool(re.search(r"(?i)test|jmh|processor|kapt|ksp", found[1])))
            for found in _DECLARATION.finditer(code)
            for needed in _needed(found, catalog)
        ),
        *(Dependency(plugin.name, plugin.version, True) for plugin in plugins),
    )
    inside = folder.removeprefix(dirname(settings)).strip("/")
    root_name = first(r"""rootProject\.name\s*=\s*["']([^"']+)""", texts.get(settings, ""))
    yield Package(":" + inside.replace("/", ":") if inside else root_name, folder, "gradle", path, dependencies)


def _needed(found: re.Match[str], catalog: Mapping[str, list[Dependency]]) -> list[Dependency]:
    if found["alias"]:
        return catalog.get(found["alias"].removesuffix(".get"), [])
    if found["accessor"]:
        return [Dependency(":" + re.sub("[A-Z]", r"-\g<0>", found["accessor"]).lower().replace(".", ":"))]
    if found["project"]:
        return [Dependency(":" + found["project"].lstrip(":"))]
    name = found["module"] or f"{found['group']}:{found['name']}"
    return [Dependency(name, found["version"] or found["named_version"] or "")]


def _catalog(text: str) -> dict[str, list[Dependency]]:
    """What each `libs.` accessor stands for."""
    catalog, entries = toml(text), {}
    for section, prefix in (("libraries", ""), ("plugins", "plugins.")):
        for alias, entry in catalog.get(section, {}).items():
            if isinstance(entry, str):
                name, _, version = entry.rpartition(":") if prefix or entry.count(":") > 1 else (entry, "", "")
            else:
                name = entry.get("module") or entry.get("id") or f"{entry['group']}:{entry['name']}"
                version = entry.get("version", "")
            if isinstance(version, dict):
                version = catalog.get("versions", {}).get(version.get("ref"), "")
            entries[_accessor(prefix + alias)] = [Dependency(name, version if isinstance(version, str) else "")]
    for alias, members in catalog.get("bundles", {}).items():
        entries[_accessor(f"bundles.{alias}")] = [needed for member in members for needed in entries[_accessor(member)]]
    return entries


def _accessor(alias: str) -> str:
    return re.sub("[-_]", ".", alias)
