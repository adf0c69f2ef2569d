"""Masks credentials in text, offline, by the rules of detect-secrets run on RE2, in time linear in the text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

MASK = "[secret]"

# The library finds where a private key starts, not its body, and is older than several common kinds of token.
_PRIVATE_KEY = r"(?s)-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-*|$)"
_MORE_TOKENS = (
    r"\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,})",
    r"\b(?:github_pat_\w{22,}|hf_[A-Za-z0-9]{30,}|npm_[A-Za-z0-9]{36}|AIza[\w-]{35}|ya29\.[\w-]{20,})",
    r"\b(?:[rs]k_test_|whsec_|xapp-\d-|AKID|LTAI)[A-Za-z0-9-]{16,}",
    r"\beyJ[\w=-]{8,}\.[\w=-]{8,}\.[\w=+/-]*",
    r"(?i)\b(?:bearer|authorization['\"]?: *['\"]?(?:basic|token)) +(?P<secret>[\w.~+/-]{12,}=*)",
    r"://[^\s:/@]*:(?P<secret>[^\s/]+)@",
    r"\bcurl\b[^\n]* (?:-u|--user)[ =]['\"]?[^\s:]+:(?P<secret>[^\s'\"]+)",
    r"\b(?:mysql\w*\b[^\n]* -p|sshpass -p ?)['\"]?(?P<secret>[^\s'\"]+)",
)
_MORE_NAMES = ("token", "passphrase", "access_?key", "credential", "密码", "密钥", "口令", "パスワード")
_REPLACED_DETECTORS = ("IPPublicDetector", "PrivateKeyDetector", "JwtTokenDetector", "BasicAuthDetector")
_LOOKAROUND = re.compile(r"\(\?:\(\?<=\\W\)\|\(\?<=\^\)\)|\(\?![^()]*\)")
_PLACEHOLDER = re.compile(r"[$%<{\[(*]|(?:null|none|nil|true|false|undefined|x+|\.+)$", re.IGNORECASE)
_CODE = re.compile(r"[A-Za-z_][\w.:?!-]*[(\[<].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[A-Za-z_-]+[:?!]?|[~.]*/.*|\d{1,5}")


def mask(text: str) -> str:
    """The text with each credential replaced by `[secret]`. Masking twice changes nothing more."""
    data = text.encode(errors="replace")
    pieces, position = [], 0
    for start, end in sorted(_spans(data)):
        if start >= position:
            pieces += [data[position:start], MASK.encode()]
        position = max(position, end)
    return b"".join([*pieces, data[position:]]).decode() if pieces else text


def _spans(data: bytes) -> Iterator[tuple[int, int]]:
    every, patterns = _rules()
    for index in every.Match(data) or ():
        rule = _compiled(patterns[index])
        for match in rule.finditer(data):
            if not rule.groupindex:
                yield match.span()
            for kind, group in rule.groupindex.items():
                if match.group(group) and _is_secret(kind, match.group(group).decode(), match.group(0)):
                    yield match.span(group)


def _is_secret(kind: bytes, value: str, context: bytes) -> bool:
    if _PLACEHOLDER.match(value):
        return False
    if kind == b"quoted":
        # `token = "("` and `token_type = "bearer"` are everyday code; a password may be any word.
        return re.search(rb"(?i)pass|pwd", context) is not None or (len(value) >= 8 and " " not in value)
    return kind != b"bare" or not _CODE.fullmatch(value)


@cache
def _rules() -> tuple[Any, list[str]]:
    """Every pattern, and a set that tells in one pass which of them occur."""
    import re2
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.keyword import DENYLIST

    patterns = [_PRIVATE_KEY, *_MORE_TOKENS, *_assignments((*DENYLIST, *_MORE_NAMES))]
    detectors: list[Any] = list(get_mapping_from_secret_type_to_class().values())
    for detector in detectors:
        if detector.__name__ not in _REPLACED_DETECTORS:
            patterns += map(_for_re2, getattr(detector(), "denylist", ()))
    options = re2.Options()
    options.max_mem = 64 << 20
    every = re2.Set.SearchSet(options)
    for pattern in patterns:
        every.Add(pattern)
    every.Compile()
    return every, patterns


def _for_re2(rule: re.Pattern[str]) -> str:
    """RE2 has no lookaround and no long counted repeat, which only end a token here. Its whole tail is masked."""
    pattern = re.sub(r",\d{4,}}", ",}", _LOOKAROUND.sub("", rule.pattern))
    pattern = re.sub(r"\((\[[^()]*\{\d+\})\)", r"(?P<secret>\1)", pattern, count=1)
    if rule.flags & re.VERBOSE:
        pattern = "".join(pattern.split())
    if pattern.startswith(r"(?:\s|=|"):
        # These rules take in the separators on both sides, and also fit words in capitals, such as APACHELICENSE.
        token = pattern[pattern.index(")") + 1 : pattern.rindex("(")]
        return rf"\b(?P<bare>{token})\b"
    return f"{'(?i)' if rule.flags & re.IGNORECASE else ''}{pattern}{'' if pattern.endswith(')') else '[[:word:]]*'}"


def _assignments(names: tuple[str, ...]) -> list[str]:
    """Values given to a name that sounds secret: in code, settings, flags and prose."""
    name = f"(?:{'|'.join(names).replace('_?', '[_ -]?')})(?:[_-]?(?:key|base|value|access_key))?"
    sign = r"(?:\\?['\"`]?\]?[ \t]*(?::=|=>|={1,3}|:|：)| is |是|为|為|は)[ \t]*"
    quoted = r"\\?['\"`“](?P<quoted>[^'\"`”\\\n]+)"
    bare = r"(?P<bare>[!#-&(-+\--:<-\[\]-_a-~]{3,}[!#-&*+/-9=@-Z^_a-z~])"
    return [
        f"(?i){name}{sign}(?:{quoted}|{bare})",
        f"(?i)--[a-z-]*{name}[ =](?:{quoted}|{bare})",
        # In an environment file or on a command line, even a plain word is the value itself.
        rf"(?:\b[A-Z_]*{name.upper()}|--{name})=(?P<secret>[^\s'\"`;&(\[]{{4,}})(?:[\s;&]|$)",
    ]


@cache
def _compiled(pattern: str) -> Any:
    import re2

    return re2.compile(pattern.encode())
