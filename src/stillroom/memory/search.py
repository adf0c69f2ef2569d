"""One search over memories, recipes and raw messages."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

import msgspec
import sqlalchemy as sa

from stillroom.errors import StillroomError, UsageError
from stillroom.knowledge.recipe import SERVED
from stillroom.knowledge.stored import list_recipes
from stillroom.memory.embeddings import Embedder
from stillroom.memory.memory_search import relevance, search_memories
from stillroom.memory.message_search import search_messages
from stillroom.memory.model import Memory, Source
from stillroom.memory.records import ACTIVE, find_memory, mark_used, sources_of
from stillroom.memory.times import now
from stillroom.source.secrets import mask
from stillroom.source.workspace import Workspace
from stillroom.store.database import Database

MAX_QUERY_CHARACTERS = 2048
_MESSAGE_DISCOUNT = 0.8
"""What was distilled comes before the raw words that match as well."""


class Hit(msgspec.Struct, frozen=True):
    kind: Literal["memory", "recipe", "message"]
    id: str
    text: str
    score: float = 1.0
    memory: Memory | None = None
    sources: list[Source] = []


def search_everything(
    database: Database,
    namespaces: Sequence[str],
    recipes: Mapping[str, str],
    query: str,
    limit: int,
    everything: bool = False,
    embedder: Embedder | None = None,
) -> list[Hit]:
    """The best matches, with secrets masked. A memory's id finds that memory; `everything` adds inactive ones."""
    query = query.encode(errors="replace").decode().strip()
    if not 0 < len(query) <= MAX_QUERY_CHARACTERS or limit < 1:
        raise UsageError(f"search for 1 to {MAX_QUERY_CHARACTERS} characters, and for one result or more")
    with database.reading() as connection:
        if named := find_memory(connection, namespaces, query):
            return [_with_sources(connection, Hit("memory", named.id, named.text, memory=named))]
    found = [Hit("recipe", name, text) for name, text in recipes.items()]
    raw: list[Hit] = []
    for namespace in namespaces:
        remembered = search_memories(database, namespace, query, limit, () if everything else (ACTIVE,), embedder)
        found += [Hit("memory", memory.id, memory.text, memory=memory) for memory, _ in remembered]
        said = search_messages(database, namespace, query, limit, embedder=embedder)
        raw += [Hit("message", message.id, mask(message.text), score) for message, score in said]
    distilled = {hit.text for hit in found}
    raw = sorted((hit for hit in raw if hit.text not in distilled), key=lambda hit: -hit.score)
    scores = relevance(query, [hit.text for hit in found + raw], embedder)
    # Messages keep the order of their own ranking, which also knows the talk around them.
    scores[len(found) :] = sorted((_MESSAGE_DISCOUNT * score for score in scores[len(found) :]), reverse=True)
    ranked = sorted(zip(scores, found + raw, strict=True), key=lambda pair: -pair[0])
    hits = [
        msgspec.structs.replace(hit, score=round(score, 4)) for score, hit in ranked if score or hit.kind != "recipe"
    ][:limit]
    if used := [hit.id for hit in hits if hit.memory]:
        with suppress(StillroomError), database.writing() as connection:  # An answer needs no room to write.
            mark_used(connection, used, now())
    with database.reading() as connection:
        return [_with_sources(connection, hit) for hit in hits]


def recipe_texts(workspace: Workspace) -> dict[str, str]:
    """What each recipe that is delivered as fact says, by its id."""
    served = (recipe for recipe in list_recipes(workspace) if recipe.state in SERVED)
    return {each.id: "\n".join(filter(None, (each.title, each.when, each.do, each.dont, each.why))) for each in served}


def _with_sources(connection: sa.Connection, hit: Hit) -> Hit:
    return msgspec.structs.replace(hit, sources=sources_of(connection, hit.memory)) if hit.memory else hit
