"""What each route does, for one namespace. A route's annotations are its part of the OpenAPI document."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import sqlalchemy as sa
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from stillroom.gateway import shapes
from stillroom.gateway.worker import Worker
from stillroom.memory import editing, messages, profile, records, scenes
from stillroom.memory.embeddings import Embedder
from stillroom.memory.memory_search import search_memories
from stillroom.memory.message_search import search_messages
from stillroom.memory.model import Memory, Message, Window
from stillroom.memory.pipeline import LAYERS
from stillroom.memory.times import now, parse_time
from stillroom.resonance.strata.intake import forget_everywhere, republish
from stillroom.store.database import Database
from stillroom.store.tables.memory import memories

Handler = TypeVar("Handler", bound=Callable[..., BaseModel | None])


@dataclass(frozen=True)
class Service:
    """What a request may reach: one namespace."""

    namespace: str
    home: Path
    database: Database
    worker: Worker
    embedder: Embedder | None


@dataclass(frozen=True)
class Route:
    handler: Callable[[Service, Any], BaseModel | None]
    request: type[BaseModel]
    response: Any


ROUTES: dict[str, Route] = {}


def route(name: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        ROUTES[f"/v2/{name}"] = Route(handler, hints["body"], hints["return"])
        return handler

    return register


@route("conversation/add")
def add_messages(service: Service, body: shapes.AddMessages) -> shapes.Accepted:
    """Store messages. They are committed before the answer; extraction follows later."""
    tuning = service.worker.pipeline.tuning
    if not tuning.capture.enabled:
        raise HTTPException(503, "capture is switched off; set memory.capture.enabled to true")
    sent = [
        messages.Sent(each.role, each.content, parse_time(each.timestamp) if each.timestamp else None, each.id)
        for each in body.messages
    ]
    with service.database.writing() as connection:
        ids = messages.accept_messages(connection, service.namespace, body.session_id, sent, tuning)
    service.worker.wake()
    return shapes.Accepted(accepted_ids=ids, total_count=len(ids))


@route("conversation/query")
def query_messages(service: Service, body: shapes.QueryMessages) -> shapes.MessagePage:
    """A page of messages, newest first."""
    with service.database.reading() as connection:
        page, total = messages.list_messages(
            connection, service.namespace, body.session_id or None, body.window, body.limit, body.offset
        )
    return shapes.MessagePage(messages=[_message(message) for message in page], total=total)


@route("conversation/search")
def find_messages(service: Service, body: shapes.SearchMessages) -> shapes.MessageHits:
    """The messages that best match a query."""
    hits = search_messages(
        service.database,
        service.namespace,
        body.query,
        body.limit,
        body.session_id or None,
        body.window,
        service.embedder,
    )
    return shapes.MessageHits(messages=[_message(message, score=score) for message, score in hits])


@route("conversation/delete")
def delete_messages(service: Service, body: shapes.DeleteMessages) -> shapes.Deleted:
    """Delete messages by id, or a whole session. What was drawn from them stays."""
    with service.database.writing() as connection:
        if body.session_id:
            return shapes.Deleted(deleted_count=messages.delete_session(connection, service.namespace, body.session_id))
        return shapes.Deleted(
            deleted_count=messages.delete_messages(connection, service.namespace, body.message_ids or [])
        )


@route("atomic/query")
def query_items(service: Service, body: shapes.QueryItems) -> shapes.ItemPage:
    """A page of memories, latest update first."""
    chosen = [memories.c.namespace == service.namespace, *_filters(body.type, body.window)]
    page = records.SELECT_MEMORIES.where(*chosen).order_by(memories.c.updated_at.desc(), memories.c.position.desc())
    with service.database.reading() as connection:
        total = connection.execute(sa.select(sa.func.count()).select_from(memories).where(*chosen)).scalar_one()
        found = records.read_memories(connection, page.limit(body.limit).offset(body.offset))
    return shapes.ItemPage(items=[_item(memory) for memory in found], total=total)


@route("atomic/search")
def find_items(service: Service, body: shapes.SearchItems) -> shapes.ItemHits:
    """The memories that best match a query. Being found counts as a use."""
    filters = _filters(body.type, body.window)
    hits = search_memories(service.database, service.namespace, body.query, body.limit, filters, service.embedder)
    if hits:
        with service.database.writing() as connection:
            records.mark_used(connection, [memory.id for memory, _ in hits], now())
    return shapes.ItemHits(items=[_item(memory, score=score) for memory, score in hits])


@route("atomic/update")
def update_item(service: Service, body: shapes.UpdateItem) -> shapes.UpdatedItem:
    """Reword a memory. It keeps its type."""
    with service.database.writing() as connection:
        memory = records.find_memory(connection, [service.namespace], body.id)
        if memory is None:
            raise HTTPException(404, "id: there is no such memory")
        updated_at = editing.edit_memory(connection, memory, body.content, body.background)
    republish(service.home, [service.namespace])
    return shapes.UpdatedItem(id=body.id, updated_at=updated_at)


@route("atomic/delete")
def delete_items(service: Service, body: shapes.DeleteItems) -> shapes.Deleted:
    """Forget memories, in scenes, the profile and recall too."""
    with service.database.reading() as connection:
        known = [name for name in dict.fromkeys(body.ids) if records.find_memory(connection, [service.namespace], name)]
    if known:
        forget_everywhere(service.home, [service.namespace], known, with_messages=False)
    return shapes.Deleted(deleted_count=len(known))


@route("scenario/ls")
def list_scenes(service: Service, body: shapes.ListScenes) -> shapes.SceneList:
    """Every scene under a folder."""
    with service.database.reading() as connection:
        found = scenes.list_scenes(connection, service.namespace, body.path_prefix or "")
    entries = [shapes.SceneEntry.model_validate(scene, from_attributes=True) for scene in found]
    return shapes.SceneList(entries=entries, total=len(entries))


@route("scenario/read")
def read_scene(service: Service, body: shapes.NameScene) -> shapes.SceneDocument:
    """One scene; its content and times are null if there is none."""
    with service.database.reading() as connection:
        scene = scenes.find_scene(connection, service.namespace, body.path)
        content = scenes.scene_content(connection, scene) if scene else None
    return shapes.SceneDocument(path=body.path, content=content, **_times(scene))


@route("scenario/write")
def write_scene(service: Service, body: shapes.WriteScene) -> shapes.UpdatedScene:
    """Replace the text of a scene that exists."""
    with service.database.writing() as connection:
        scene = scenes.find_scene(connection, service.namespace, body.path)
        if scene is None:
            raise HTTPException(404, "path: there is no such scene")
        updated_at = scenes.write_scene(connection, scene, body.content, body.summary)
    return shapes.UpdatedScene(path=body.path, updated_at=updated_at)


@route("scenario/rm")
def remove_scene(service: Service, body: shapes.NameScene) -> None:
    """Remove a scene or, by a path that ends in `/`, a folder."""
    with service.database.writing() as connection:
        scenes.remove_scenes(connection, service.namespace, body.path)


@route("core/read")
def read_profile(service: Service, body: shapes.Empty) -> shapes.Document:
    """The profile; every field is null if there is none."""
    with service.database.reading() as connection:
        found = profile.read_profile(connection, service.namespace)
    return shapes.Document(content=found.content if found else None, **_times(found))


@route("core/write")
def write_profile(service: Service, body: shapes.WriteProfile) -> shapes.Updated:
    """Replace the profile."""
    with service.database.writing() as connection:
        return shapes.Updated(updated_at=profile.write_profile(connection, service.namespace, body.content))


@route("pipeline/status")
def read_status(service: Service, body: shapes.Empty) -> shapes.Status:
    """The work that is queued, running and deferred in each layer."""
    running, backlog = service.worker.status(service.namespace)
    layers = {}
    for layer in LAYERS:
        busy = [task for task in running if task.layer == layer]
        queued = [task for task in backlog.queued if task.layer == layer and task not in busy]
        layers[layer] = shapes.LayerStatus(
            queued=len(queued),
            running=len(busy),
            queued_sessions=sorted(task.session_name for task in queued if task.session_name),
            running_sessions=[task.session_name for task in busy if task.session_name],
            idle=not queued and not busy,
            pending=backlog.pending[layer],
        )
    return shapes.Status(**layers)


@route("pipeline/flush")
def flush(service: Service, body: shapes.Empty) -> shapes.Status:
    """Queue all deferred work, through L3."""
    service.worker.flush(service.namespace)
    return read_status(service, body)


def _filters(kind: str | None, window: Window) -> list[sa.ColumnElement[bool]]:
    return [
        records.ACTIVE,
        memories.c.updated_at.between(window.start, window.end),
        *([profile.KINDS[kind]] if kind else []),
    ]


def _message(message: Message, **score: float) -> shapes.StoredMessage:
    return shapes.StoredMessage(id=message.id, role=message.role, content=message.text, timestamp=message.at, **score)


def _item(memory: Memory, **score: float) -> shapes.Item:
    kind: shapes.Kind = "episodic" if memory.type != "preference" else "instruction" if memory.standing else "persona"
    optional: dict[str, Any] = {"background": memory.topic, **score} if memory.topic else score
    return shapes.Item(id=memory.id, type=kind, content=memory.text, **_times(memory), **optional)


def _times(kept: Memory | scenes.Scene | profile.Profile | None) -> dict[str, Any]:
    return {name: getattr(kept, name, None) for name in ("created_at", "updated_at")}
