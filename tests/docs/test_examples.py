"""Every example in the README and the docs is run, page by page and in order, and must succeed."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest
import yaml
from markdown_it import MarkdownIt
from pre_commit.clientlib import load_config, load_manifest

from stillroom.analysts.miner.tables import Tables
from stillroom.cli.main import run

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ON_PAGES = {line.partition("#")[0].rstrip() for page in PAGES for line in page.read_text("utf-8").splitlines()}
NOT_RUN = {
    "it installs, or works on stillroom's own checkout": r"^(make|pipx?|uv|source|\.) |^python benchmarks/",
    "it is a server that does not end": r"^stillroom (-C \S+ )?(ui(?! --print)|gateway|mcp)\b|^celery |dagster dev",
    "it needs a running gateway": r"^stillroom seed (?!.*--(start|dry-run))",
    "it needs an API key": r"ANTHROPIC_API_KEY|--analyst claude(?!.*--dry-run)",
    "it needs that agent's transcripts": r"^stillroom import (codex|hermes)",
    "it needs a fleet": r"^stillroom repos pull",
}
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")


class Reader:
    """Does what a page's examples say."""

    def __init__(self, project, capture):
        self._project, self._capture = project, capture
        self._unused, self._recipes = [recipe.id for recipe in project.recipes()], {}

    def follow(self, text):
        blocks = [(token.info, token.content) for token in MarkdownIt().parse(text) if token.type == "fence"]
        # A page may show a file after the command that reads it.
        for info, code in sorted(blocks, key=lambda block: not _file_name(*block)):
            if name := _file_name(info, code):
                self._save(name, code)
            else:
                getattr(self, f"_{info or 'text'}")(code)

    def _sh(self, code):
        pending = ""
        for line in code.replace("\\\n", " ").splitlines():
            pending += f"{line}\n"
            if _is_complete(pending):
                self._command(pending.strip())
                pending = ""
        assert not pending, f"a quote is not closed: {pending}"

    def _console(self, code):
        """The output is that of a real repository, and is not compared."""
        self._sh("\n".join(re.findall(r"^\$ (.*)", code, re.MULTILINE)))

    def _text(self, code):
        """Output, or a command's help. Its examples that stand on a page too are run there."""
        for examples in re.findall(r"^  Examples?:\n((?:    .*\n)+)", code, re.MULTILINE):
            commands = (line.strip().partition("  ")[0] for line in examples.splitlines())
            self._sh("\n".join(command for command in commands if command not in ON_PAGES))

    def _python(self, code):
        exec(compile(code, "example", "exec"), {})

    def _json(self, code):
        json.loads(code)

    def _toml(self, code):
        """With no file name, it is a table of the miner's or a recipe's check."""
        if "rivals" in (table := tomllib.loads(code)):
            msgspec.convert(table, Tables)
            return
        check = code if "check" in table else f'[check]\ntype = "facts"\n{code}'
        self._save(".stillroom/recipes/example.toml", f'title = "Example"\nscope.languages = ["python"]\n{check}')

    def _yaml(self, code):
        """The settings of pre-commit, or a GitHub workflow."""
        if "repos" in (settings := yaml.safe_load(code)):
            Path(".pre-commit-config.yaml").write_text(code, encoding="utf-8")
            used = {hook["id"] for repo in load_config(".pre-commit-config.yaml")["repos"] for hook in repo["hooks"]}
            hooks = {hook["id"]: hook["entry"] for hook in load_manifest(ROOT / ".pre-commit-hooks.yaml")}
            self._sh("\n".join(f"{hooks[name]} src/app.py" for name in used))
        else:
            self._sh("\n".join(step.get("run", "") for job in settings["jobs"].values() for step in job["steps"]))

    def _save(self, name, code):
        """The guard reads settings, recipes and code, and must have nothing against this."""
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(code, encoding="utf-8")
        self._command("stillroom guard --all --strict")

    def _command(self, line):
        words = shlex.split(line, comments=True)
        if not words or any(re.search(pattern, " ".join(words)) for pattern in NOT_RUN.values()):
            return
        assert "stillroom" in words, f"only stillroom is run; give NOT_RUN a reason for `{line}`"
        line = re.sub(r"(?<= )(ID|[0-9a-f]{6}|m_[0-9a-f]+)(?= |$)", self._real_id, line)
        if words[0] == "stillroom" and not re.search(r"[|<>$~;&`]", line):  # In this process, Dagster loads only once.
            exit_code, said = run(shlex.split(line, comments=True)[1:]), self._capture.readouterr()
        else:
            said = subprocess.run(["bash", "-eo", "pipefail", "-c", line], capture_output=True, text=True, timeout=120)
            exit_code = said.returncode
        assert exit_code == 0, f"{line}\n{said}"

    def _real_id(self, placeholder):
        if placeholder[0].startswith("m_"):
            return self._project.note("Totals are always integer cents.").memory.id
        if placeholder[0] not in self._recipes:
            self._recipes[placeholder[0]] = self._unused.pop()
        return self._recipes[placeholder[0]]


def _file_name(info, code):
    """From a first line such as `# .stillroom/config.toml`, or from `title="chats.json"` after the language."""
    found = re.match(r"# ([\w./-]+\.\w+)\n", code) or re.search(r'title="(.+)"', info)
    return found and found[1]


def _is_complete(command):
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=lambda p: p.name)
def test_the_examples_run(page, world, capsys):
    Reader(world, capsys).follow(page.read_text("utf-8"))


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("sh", "stillroom recall --nonsense"),
        ("sh", "stillroom sql 'select nonsense' | cat"),
        ("sh", "true"),
        ("toml", "# .stillroom/config.toml\n[scan]\nnonsense = 1"),
        ("toml", "forbid = { nonsense = 'a' }"),
        ("python", "from stillroom import Project\nassert not Project('.').recipes()"),
    ],
)
def test_a_wrong_example_fails(language, code, world, capsys):
    with pytest.raises(AssertionError):
        Reader(world, capsys).follow(f"```{language}\n{code}\n```\n")
