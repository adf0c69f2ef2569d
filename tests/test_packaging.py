"""What an editable install hides: a package or data file that the wheel would lack."""

import os
import tomllib
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).parent.parent
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]


def source_files():
    for package, top in SETTINGS["package-dir"].items():
        for folder, _, names in os.walk(ROOT / top):
            inside = Path(folder).relative_to(ROOT / top).parts
            if "__pycache__" not in inside:
                yield from (Path(*package.split("."), *inside, name) for name in names)


def test_every_package_is_listed():
    found = {".".join(path.parent.parts) for path in source_files() if path.suffix == ".py"}
    assert found == set(SETTINGS["packages"])


def test_every_data_file_matches_a_pattern():
    def is_shipped(path):
        package = next(parent for parent in path.parents if ".".join(parent.parts) in SETTINGS["packages"])
        patterns = [pattern.replace("**/", "") for pattern in SETTINGS["package-data"]["*"]]
        return any(fnmatch(path.relative_to(package).as_posix(), pattern) for pattern in patterns)

    assert [path for path in source_files() if path.suffix != ".py" and not is_shipped(path)] == []
