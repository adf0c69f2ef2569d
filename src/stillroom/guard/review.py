"""One run of the guard: which files it examines, and which of their findings it reports."""

from collections.abc import Collection

from stillroom.graph.sources import Sources
from stillroom.guard.baseline import Baseline
from stillroom.guard.documents import Tree
from stillroom.guard.hits import Hit, hits_in, unmatched, unrecorded, unremarked
from stillroom.guard.model import Finding, Level, Rule, Verdict
from stillroom.guard.practice import Practice
from stillroom.store.snapshots import fingerprint

NO_COMMIT = "there is no commit to compare with, so every finding counts as new"


def review(
    sources: Sources,
    rules: list[Rule],
    commit: str | None,
    named: Collection[str] | None = None,
    *,
    everything: bool = False,
    strict: bool = False,
) -> Verdict:
    """Judge the named files, or else those that differ from `commit`."""
    tree, baseline = Tree(sources), Baseline(sources, commit)
    paths = set(named if named is not None else sources.files if everything else baseline.changed)
    if not paths and named is None:
        # A clean checkout must not pass unexamined.
        rules = [rule for rule in rules if rule.source == "recipe"]
        paths = set(sources.files) if rules else paths
    hits = hits_in(tree, paths, rules)

    agreed = [hit for hit in hits if hit.rule.source == "recipe"]
    breaches = unrecorded(agreed, sources.files.__contains__)
    advice = [hit for hit in hits if hit.rule.source != "recipe"]
    repeats = _other_than(advice, _once_a_file(advice))
    if advice and not everything:
        advice = _new(advice, tree, baseline)
    advice = _other_than(advice, repeats)
    quiet: list[Hit] = []
    if any(hit.rule.source == "builtin" for hit in advice):
        practice = Practice(tree, baseline)
        practice.learn([r for r in rules if r.source == "builtin"], paths - baseline.texts.keys(), hits)
        quiet = [hit for hit in advice if hit.rule.source == "builtin" and practice.contradicts(hit.rule, hit.file)]

    findings = [_finding(hit, hit.rule.level) for hit in [*_once_a_file(breaches), *_other_than(advice, quiet)]]
    if everything:
        recorded = _once_a_file(_other_than(agreed, breaches))
        findings += [_finding(hit, "note", " This one is a recorded exception.") for hit in recorded]
    findings.sort(key=lambda finding: (finding.file, finding.line, finding.rule))
    failed = any(_fails(finding, strict) for finding in findings)
    notes = [NO_COMMIT] if commit is None and advice and not everything else []
    notes += [unchecked(sources, path) for path in baseline.unread] if named is None else []
    return Verdict(findings, failed, len(paths), rules, sorted({hit.rule.id for hit in quiet}), notes)


def unchecked(sources: Sources, path: str) -> str:
    return f"{path} was not checked: {sources.survey.skipped[path]}"


def _new(hits: list[Hit], tree: Tree, baseline: Baseline) -> list[Hit]:
    hits = [hit for hit in hits if hit.file in baseline.changed]
    rules = list({hit.rule.id: hit.rule for hit in hits}.values())
    files, lines = {hit.file for hit in hits}, {unremarked(hit.text) for hit in hits}
    # Only a file that had one of these very lines can have held the finding, be it the same file or one it moved from.
    origins = {
        path: text for path, text in baseline.texts.items() if not lines.isdisjoint(map(unremarked, text.split("\n")))
    }
    if not origins:
        return hits
    stayed = hits_in(tree, origins.keys() & tree.sources.files.keys() - files, rules)
    new, _ = unmatched([*stayed, *hits], hits_in(Tree(tree.sources, origins), origins, rules))
    return [hit for hit in new if hit.file in files]


def _once_a_file(hits: list[Hit]) -> list[Hit]:
    """Of a rule that asks for it, only each file's first."""
    kept: dict[object, Hit] = {}
    for hit in hits:
        kept.setdefault((hit.rule.id, hit.file, hit.site.state) if hit.rule.once else id(hit), hit)
    return list(kept.values())


def _other_than(hits: list[Hit], left_out: list[Hit]) -> list[Hit]:
    identities = set(map(id, left_out))
    return [hit for hit in hits if id(hit) not in identities]


def _finding(hit: Hit, level: Level, remark: str = "") -> Finding:
    rule, site = hit.rule, hit.site
    doubt = "Cannot tell whether this follows the rule: " if site.state == "uncertain" else ""
    facts = "; ".join(filter(None, (site.detail, rule.counts)))
    sentences = [f"{doubt}{rule.title.rstrip('.')}{f' ({facts})' if facts else ''}.", rule.mend]
    sentences.append(rule.example and f"See {rule.example}.")
    message = " ".join(filter(None, sentences)) + remark
    level = level if site.state == "violation" else "note"
    line = max(site.line, 1)
    return Finding(
        rule.id,
        rule.source,
        site.state,
        hit.file,
        line,
        message,
        level,
        fingerprint(hit.file, hit.identity),
        len(hit.text),
    )


def _fails(finding: Finding, strict: bool) -> bool:
    return finding.level == "error" or (strict and finding.source == "mined" and finding.state == "violation")
