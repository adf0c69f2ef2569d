import json
import subprocess
import tomllib
from pathlib import Path

import pytest

FILES = {
    "claude": ".mcp.json",
    "cursor": ".cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
    "codex": ".codex/config.toml",
}
KEYS = {"claude": "mcpServers", "cursor": "mcpServers", "vscode": "servers", "codex": "mcp_servers"}
LOCAL = ".claude/settings.local.json"


def entry(repo, client):
    text = (repo.root / FILES[client]).read_text("utf-8-sig")
    return (tomllib.loads if client == "codex" else json.loads)(text)[KEYS[client]]["stillroom"]


def everything(repo):
    files = [path for path in repo.root.rglob("*") if ".git" not in path.parts or path.name == "exclude"]
    return {path: path.is_file() and path.read_bytes() for path in files}


@pytest.mark.parametrize("client", FILES)
def test_personal_settings_stay_out_of_git_and_are_removed_without_trace(shop, client):
    before = everything(shop)
    assert "will record" in shop.cli("install", client).out
    assert Path(entry(shop, client)["command"]).is_absolute()
    assert shop.git("status", "--porcelain") == ""
    installed = everything(shop)
    assert shop.cli("install", client).out.startswith("Nothing to change")
    assert everything(shop) == installed
    shop.cli("install", client, "--remove")
    assert everything(shop) == before


@pytest.mark.parametrize("client", FILES)
def test_shared_settings_can_be_committed_and_hold_no_path(shop, client, tmp_path):
    shop.cli("install", client)
    shop.cli("install", client, "--shared")
    assert entry(shop, client)["command"] == "stillroom"
    assert str(tmp_path) not in (shop.root / FILES[client]).read_text()
    assert shop.git("status", "--porcelain", "-uall") == f"?? {FILES[client]}"


def test_what_is_installed_runs(make_repo, connect):
    repo = make_repo({"a.py": "def f():\n    pass\n"}, "it's $a folder")
    repo.cli("install", "claude")
    server = entry(repo, "claude")
    with connect(None, [server["command"], *server["args"]]) as agent:
        assert "def f" in agent("read_lines", file="a.py")
    [group] = json.loads((repo.root / LOCAL).read_text())["hooks"]["PreCompact"]
    subprocess.run(group["hooks"][0]["command"], shell=True, input=b"{}", cwd=repo.root, check=True)
    assert repo.project.status().hooks["PreCompact"].succeeded_at


def test_all_else_is_kept_as_it_was_saved(shop):
    theirs = {"env": {"WHO": "Zoë"}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}
    shop.write(
        {
            LOCAL: json.dumps(theirs, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
            FILES["codex"]: '# mine\nmodel = "x"  # too\n\n[mcp_servers.other]\ncommand = "other"\n',
        }
    )
    (shop.root / LOCAL).chmod(0o600)
    before = {name: (shop.root / name).read_bytes() for name in (LOCAL, FILES["codex"])}
    for client in ("claude", "codex"):
        shop.cli("install", client)
        assert entry(shop, client)["args"][-1] == "mcp"
        shop.cli("install", client, "--remove")
    assert {name: (shop.root / name).read_bytes() for name in before} == before
    assert (shop.root / LOCAL).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "cannot be read"),
        ("[]", "no JSON object"),
        ('{"a": 1, "a": 2}', "twice"),
        ("{\n  // mine\n}", "has comments"),
        ('{"hooks": []}', "not a table"),
        ('{"hooks": {"Stop": 1}}', "not a list"),
    ],
)
def test_settings_that_cannot_be_merged_are_refused_before_anything_is_written(shop, text, cause):
    before = everything(shop.write({LOCAL: text}))
    outcome = shop.cli("install", "claude")
    assert (outcome.code, cause in outcome.err, everything(shop)) == (2, True, before)


def test_a_linked_folder_is_not_written_through(shop, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (shop.root / ".cursor").symlink_to(tmp_path / "elsewhere")
    assert shop.cli("install", "cursor").code == 2
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_committed_file_gets_no_path_of_this_machine(shop):
    shop.commit({FILES["claude"]: "{}", FILES["cursor"]: "{}"})
    assert "claude mcp add --scope local" in shop.cli("install", "claude").out
    assert "--shared" in shop.cli("install", "cursor").err
    assert (shop.root / LOCAL).exists()
    assert shop.git("status", "--porcelain") == ""
