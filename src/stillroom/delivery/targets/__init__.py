"""The delivery targets, one module each."""

from stillroom.delivery.material import Target
from stillroom.delivery.targets import agents, claude, copilot, cursor, skills, wiki

TARGETS: dict[str, Target] = {
    "agents": agents.TARGET,
    "claude": claude.TARGET,
    "cursor": cursor.TARGET,
    "copilot": copilot.TARGET,
    "skills": skills.TARGET,
    "wiki": wiki.TARGET,
}
