"""Python projects: `pyproject.toml`, `setup.cfg`, `setup.py` (parsed, never run), `Pipfile` and requirements files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename, dirname, join, normpath
from typing import Any

from stillroom.source.manifests.formats import toml
from stillroom.source.manifests.model import Dependency, Package, above

_REQUIREMENT = re.compile(r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^]]*\])?\s*+(?:\(?([<>=!~@][^;#)\\]*)|[;#\\]|$)")
_FOR_DEVELOPMENT = re.compile(r"(?<![a-z])(dev(elop(ment)?)?|test(s|ing)?|docs?|lint(ing)?|typing|ci)(?![a-z])", re.I)


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    reader = {"pyproject.toml": _pyproject, "setup.cfg": _setup_cfg, "setup.py": _setup_py, "Pipfile": _pipfile}
    yield from reader.get(basename(path), _requirements_file)(path, texts)


def _requirements(lines: Iterable[object], development: bool = False) -> Iterator[Dependency]:
    for line in lines.splitlines() if isinstance(lines, str) else lines:
        if isinstance(line, str) and (found := _REQUIREMENT.match(line)):
            version = (found[2] or "").partition(" --")[0].strip()
            yield Dependency(found[1], "url" if version.startswith("@") else version, development)


def _extras(groups: Mapping[str, Iterable[object]]) -> Iterator[Dependency]:
    for group, lines in groups.items():
        yield from _requirements(lines, bool(_FOR_DEVELOPMENT.search(group)))


def _versions(table: Mapping[str, Any], development: bool = False) -> Iterator[Dependency]:
    for name, wanted in table.items():
        if name != "python":
            yield Dependency(name, wanted.get("version", "") if isinstance(wanted, dict) else str(wanted), development)


def _pyproject(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    manifest = toml(texts[path])
    project, tools = manifest.get("project", {}), manifest.get("tool", {})
    poetry = tools.get("poetry", {})
    hooks = tools.get("hatch", {}).get("metadata", {}).get("hooks", {}).values()
    groups = [*manifest.get("dependency-groups", {}).values(), tools.get("uv", {}).get("dev-dependencies", ())]
    tables = [
        poetry.get("dev-dependencies", {}),
        *(g.get("dependencies", {}) for g in poetry.get("group", {}).values()),
    ]
    dependencies = (
        *(needed for table in (project, *hooks) for needed in _requirements(table.get("dependencies", ()))),
        *_extras(project.get("optional-dependencies", {})),
        *_versions(poetry.get("dependencies", {})),
        *(needed for group in groups for needed in _requirements(group, True)),
        *(needed for table in tables for needed in _versions(table, True)),
    )
    scripts = poetry.get("scripts", {}) | project.get("scripts", {}) | project.get("gui-scripts", {})
    commands = tuple((name, target) for name, target in scripts.items() if isinstance(target, str))
    name, folder = project.get("name") or poetry.get("name", ""), dirname(path)
    folders = tools.get("setuptools", {}).get("package-dir", {})
    mapped = tuple((module, normpath(join(folder, place))) for module, place in folders.items() if module)
    yield Package(name, folder, "python", path, dependencies, commands, mapped)


def _setup_cfg(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(texts[path])
    except configparser.Error as error:  # Its own message quotes the text, which can hold a token.
        raise ValueError(f"bad INI ({type(error).__name__})") from None
    sections = {name.removeprefix("options."): dict(section) for name, section in parser.items()}
    if "metadata" in sections or "options" in sections:
        yield _setuptools(path, sections.get("metadata", {}) | sections.get("options", {}) | sections)


def _setup_py(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    import ast
    import warnings
    from contextlib import suppress

    if not re.search(r"\b(setuptools|distutils|skbuild)\b", texts[path]):
        return  # An ordinary module that happens to have this name.
    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(texts[path])))
    assigned = {getattr(node.targets[0], "id", ""): node.value for node in nodes if isinstance(node, ast.Assign)}
    arguments = {}
    for call in nodes:
        if isinstance(call, ast.Call) and getattr(call.func, "id", getattr(call.func, "attr", "")) == "setup":
            for keyword in call.keywords:
                value = assigned.get(keyword.value.id) if isinstance(keyword.value, ast.Name) else keyword.value
                with suppress(ValueError):  # What only running it would tell stays unknown.
                    arguments[keyword.arg or ""] = ast.literal_eval(value or "None")
    yield _setuptools(path, arguments)


def _setuptools(path: str, options: Mapping[str, Any]) -> Package:
    dependencies = (
        *_requirements(options.get("install_requires") or ()),
        *_extras(options.get("extras_require") or {}),
        *_requirements(options.get("tests_require") or (), True),
    )
    points = options.get("entry_points")
    scripts = points.get("console_scripts", ()) if isinstance(points, dict) else ()
    listed = scripts if isinstance(scripts, str) else "\n".join(scripts)
    commands = tuple(re.findall(r"(?m)^[ \t]*([\w.-]+) *= *([\w.:]+)", listed))
    return Package(options.get("name") or "", dirname(path), "python", path, dependencies, commands)


def _pipfile(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    manifest = toml(texts[path])
    dependencies = (*_versions(manifest.get("packages", {})), *_versions(manifest.get("dev-packages", {}), True))
    yield Package("", dirname(path), "python", path, dependencies)


def _requirements_file(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    folder = re.sub(r"(^|/)requirements$", "", dirname(path))
    development = bool(_FOR_DEVELOPMENT.search(f"{basename(folder)}/{basename(path)}"))
    if _FOR_DEVELOPMENT.fullmatch(basename(folder)):  # `docs/requirements.txt` serves the project above it.
        folder = dirname(next(above(path, texts, "pyproject.toml", "setup.py"), folder))
    yield Package("", folder, "python", path, tuple(_requirements(texts[path], development)))
