"""Registers the server, and for Claude Code the hooks, in settings inside the repository."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from stillroom.errors import UsageError
from stillroom.mcp.settings import SettingsFile
from stillroom.source.git import GitError, git
from stillroom.source.paths import is_linked, resolved
from stillroom.source.workspace import Workspace
from stillroom.store.home import write_atomically

NAME = "stillroom"
HOOK_SETTINGS = ".claude/settings.local.json"
HOOK_TIMEOUT_SECONDS = 30
_OUR_HOOK = re.compile(r"""(^|[\s/\\'"])stillroom(\.exe)?['"]? hook \w+$""")
_EXCLUSION = b"# Personal, from `stillroom install`\n/%b\n"


class Client(NamedTuple):
    file: str
    key: str
    folder: str
    """What stands for the repository's folder in committed settings."""


CLIENTS = {
    "claude": Client(".mcp.json", "mcpServers", "${CLAUDE_PROJECT_DIR:-.}"),
    "cursor": Client(".cursor/mcp.json", "mcpServers", "${workspaceFolder}"),
    "vscode": Client(".vscode/mcp.json", "servers", "${workspaceFolder}"),
    "codex": Client(".codex/config.toml", "mcp_servers", "."),
}


class Installed(msgspec.Struct):
    changed: list[str] = []
    """Files, from the root."""
    hooks: bool = False
    """Whether they are now in place."""
    notes: list[str] = []


def install(workspace: Workspace, name: str, events: Mapping[str, str], shared: bool, remove: bool) -> Installed:
    """`events` are the hooks, each with its matcher. Every file is read and checked before any is written."""
    client, done = CLIENTS[name], Installed()
    with_hooks = name == "claude" and not shared
    entry = _server_entry(workspace, client, shared)
    files = []
    if not shared and _is_committed(workspace, client.file):
        done.notes += _left_committed(workspace, name, remove, with_hooks)
    else:
        try:
            files.append(SettingsFile(workspace.root, client.file))
        except UsageError as error:
            by_hand = f"remove `{NAME}`" if remove else f'add "{NAME}": {json.dumps(entry)}'
            raise UsageError(f"{error}. Mend it, or under `{client.key}` {by_hand} yourself") from error
        _set_server(files[0], client.key, None if remove else entry)
    if with_hooks:
        if not remove and _is_committed(workspace, HOOK_SETTINGS):
            raise UsageError(f"{HOOK_SETTINGS} is committed, yet is meant to be personal; `git rm --cached` it first")
        files.append(SettingsFile(workspace.root, HOOK_SETTINGS))
        _set_hooks(files[-1], events, None if remove else _hook_command(workspace))
        done.hooks = not remove
    for file in files:
        if file.is_changed:
            file.save()
            done.changed.append(file.name)
        # What Claude Code has added to its personal file meanwhile stays personal.
        if workspace.in_git and not (remove and file.name == HOOK_SETTINGS and file.path.exists()):
            _set_excluded(workspace, file.name, not (shared or remove))
    return done


def executable() -> list[str]:
    """By its full path, since an editor's PATH is seldom the shell's."""
    found = shutil.which(NAME, path=os.pathsep.join([sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent)]))
    named = Path(found).absolute().as_posix() if found else ""
    return [named] if named else [Path(sys.executable).as_posix(), "-P", "-m", NAME]


def _server_entry(workspace: Workspace, client: Client, shared: bool) -> dict[str, Any]:
    command, *words = [NAME, "-C", client.folder] if shared else [*executable(), "-C", str(workspace.root)]
    entry: dict[str, Any] = {"type": "stdio"} if client.file.endswith(".json") else {}
    # Clients pass a server little of their environment.
    named_home = {"env": _environment(workspace)} if _environment(workspace) and not shared else {}
    return entry | {"command": command, "args": [*words, "mcp"]} | named_home


def _environment(workspace: Workspace) -> dict[str, str]:
    return {"STILLROOM_HOME": str(workspace.home)} if os.environ.get("STILLROOM_HOME") else {}


def _hook_command(workspace: Workspace) -> str:
    settings = [f"{name}={shlex.quote(value)}" for name, value in _environment(workspace).items()]
    return " ".join([*settings, shlex.join(executable()), "hook"])


def _set_server(file: SettingsFile, key: str, entry: dict[str, Any] | None) -> None:
    if entry is None and key not in file.values:
        return
    servers = file.table(file.values, key)
    if entry is None:
        if servers.pop(NAME, None) is not None and not servers:
            del file.values[key]
        return
    # What the user added to our entry stays, but for a home that an earlier install named.
    ours = file.table(servers, NAME)
    environment = {name: value for name, value in file.table(ours, "env").items() if name != "STILLROOM_HOME"}
    ours.update(entry | {"env": environment | entry.get("env", {})})
    if not ours["env"]:
        del ours["env"]


def _set_hooks(file: SettingsFile, events: Mapping[str, str], command: str | None) -> None:
    if command is None and "hooks" not in file.values:
        return
    hooks, had_ours = file.table(file.values, "hooks"), False
    for event, matcher in events.items():
        groups = hooks.get(event, [])
        if not isinstance(groups, list):
            raise UsageError(f"in {file.name}, `hooks.{event}` is not a list; mend it, since nothing was changed")
        kept = [rest for group in groups if (rest := _without_our_hooks(group)) is not None]
        had_ours |= kept != groups
        if command:
            # A longer limit on SessionEnd would also hold up the user's leaving.
            limit = {} if event == "SessionEnd" else {"timeout": HOOK_TIMEOUT_SECONDS}
            hook = {"type": "command", "command": f"{command} {event}"} | limit
            kept.append(({"matcher": matcher} if matcher else {}) | {"hooks": [hook]})
        if kept:
            hooks[event] = kept
        elif groups:
            del hooks[event]
    if had_ours and not hooks:
        del file.values["hooks"]


def _without_our_hooks(group: Any) -> Any:
    """None if nothing else is in the group."""
    hooks = group.get("hooks") if isinstance(group, dict) else None
    if not hooks or not isinstance(hooks, list):
        return group
    others = [hook for hook in hooks if not (isinstance(hook, dict) and _OUR_HOOK.search(str(hook.get("command"))))]
    return group | {"hooks": others} if others else None


def _left_committed(workspace: Workspace, name: str, remove: bool, has_other_work: bool) -> list[str]:
    """This machine's paths do not belong in a file that the team shares."""
    client = CLIENTS[name]
    file = SettingsFile(workspace.root, client.file)
    if NAME in file.table(file.values, client.key):
        return [f"{client.file} is committed and names the server; only --shared changes that."]
    if remove:
        return []
    problem = f"{client.file} is committed, so this machine's paths do not belong in it"
    mend = f"`stillroom install {name} --shared` adds the server for everyone"
    if not has_other_work:
        raise UsageError(f"{problem}; {mend}")
    alone = shlex.join(["claude", "mcp", "add", "--scope", "local", NAME, "--", *executable(), "mcp"])
    return [f"The server was not added: {problem}. {mend}, and `{alone}` for you alone."]


def _is_committed(workspace: Workspace, name: str) -> bool:
    return workspace.in_git and bool(git(workspace.root, "ls-files", "--", name))


def _set_excluded(workspace: Workspace, name: str, excluded: bool) -> None:
    """In git's private list, which is not committed."""
    named = git(workspace.root, "rev-parse", "--git-common-dir")
    path = resolved(workspace.root / os.fsdecode(named).rstrip("\n")) / "info" / "exclude"
    if is_linked(path):
        raise UsageError(f"{path} is reached through a link, so it was left alone; keep {name} out of git yourself")
    before = path.read_bytes() if path.is_file() else b""
    lines = _EXCLUSION % name.encode()
    if not excluded and lines in before:
        write_atomically(path, before.replace(lines, b""))
    elif excluded and not _is_ignored(workspace, name):
        write_atomically(path, before + (b"\n" if before and not before.endswith(b"\n") else b"") + lines)


def _is_ignored(workspace: Workspace, name: str) -> bool:
    try:
        return bool(git(workspace.root, "check-ignore", "--", name))
    except GitError:
        return False
