"""What one tier hands to the next. It is put together from checked findings, so it costs no request."""

from collections import Counter
from collections.abc import Sequence

from stillroom.analysts.claude.results import Result, shared_files
from stillroom.guard.model import Finding
from stillroom.knowledge.dimensions import Dimension
from stillroom.memory.memory_search import memories_for_prompt
from stillroom.source.secrets import mask
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.tools.tool import short

TOP_FINDINGS, BROKEN_RULES, MEMORIES = 6, 5, 10


def reflection(dimension: Dimension, earlier: Sequence[Result], audit: Sequence[Finding], workspace: Workspace) -> str:
    passed = [result for result in earlier if result.gate.passed]
    found = sorted(((r.dimension, f) for r in passed for f in r.noted), key=lambda pair: -pair[1].importance)
    about = f"{dimension.title} {dimension.seeks}"
    memories = memories_for_prompt(open_database(workspace.home), [workspace.identity.repository], about, MEMORIES)
    broken = Counter(finding.rule for finding in audit if finding.state == "violation")
    sections = {
        "Rules that today's code breaks, by the guard's audit": [
            f"{rule}: {count} places" for rule, count in broken.most_common(BROKEN_RULES)
        ],
        "Top findings of earlier tiers": [f"{name}: {finding.claim}" for name, finding in found[:TOP_FINDINGS]],
        "Files that several dimensions cite": [f"{file}: {', '.join(by)}" for file, by in shared_files(passed).items()],
        "Hints for you": [f"{r.dimension}: {r.hints[dimension.id]}" for r in earlier if dimension.id in r.hints],
        "Memories of earlier runs and talks, which may be out of date": [memory.text for memory in memories],
    }
    return "\n\n".join(
        f"## {title}\n\n" + "\n".join(f"- {short(mask(' '.join(line.split())))}" for line in lines)
        for title, lines in sections.items()
        if lines
    )
