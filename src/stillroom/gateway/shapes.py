"""The bodies of requests and responses."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, WithJsonSchema, model_validator

from stillroom.gateway.contract import MAX_BATCH, MAX_CONTENT, MAX_NAME, MAX_QUERY
from stillroom.memory.model import ALWAYS, Role, Window
from stillroom.memory.times import format_time, parse_time


def _valid_time(text: str) -> str:
    parse_time(text)
    return text


def _relative(path: str) -> str:
    if path.startswith("/") or ".." in path:
        raise ValueError("a path is relative: it has no leading '/' and no '..'")
    return path


_DATE_TIME = WithJsonSchema({"type": "string", "format": "date-time"})
TimeText = Annotated[str, AfterValidator(_valid_time), _DATE_TIME]
Time = Annotated[int, PlainSerializer(format_time), _DATE_TIME]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
Prefix = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_relative)]
ScenePath = Annotated[Name, AfterValidator(_relative)]
Ids = Annotated[list[str], Field(min_length=1, max_length=MAX_BATCH)]
Kind = Literal["persona", "episodic", "instruction"]


class Empty(BaseModel):
    model_config = ConfigDict(strict=True)


class Windowed(Empty):
    time_start: TimeText | None = None
    time_end: TimeText | None = None

    @property
    def window(self) -> Window:
        start, end = self.time_start, self.time_end
        return Window(parse_time(start) if start else ALWAYS.start, parse_time(end) if end else ALWAYS.end)


class Page(Windowed):
    limit: int = Field(20, ge=1, le=MAX_BATCH)
    offset: int = Field(0, ge=0, le=2**53)


class Search(Windowed):
    query: str = Field(min_length=1, max_length=MAX_QUERY)
    limit: int = Field(5, ge=1, le=MAX_BATCH)


class NewMessage(Empty):
    role: Role
    content: str = Field(min_length=1, max_length=MAX_CONTENT)
    timestamp: TimeText | None = None
    id: str | None = Field(None, description="Your own id for it, by which a repeat in this session is recognised.")


class AddMessages(Empty):
    session_id: Name
    messages: list[NewMessage] = Field(min_length=1, max_length=MAX_BATCH)


class QueryMessages(Page):
    session_id: str | None = None


class SearchMessages(Search):
    session_id: str | None = None


class DeleteMessages(Empty):
    message_ids: Ids | None = None
    session_id: Name | None = None

    @model_validator(mode="after")
    def _one_selector(self) -> Self:
        if (self.message_ids is None) == (self.session_id is None):
            raise ValueError("give exactly one of message_ids and session_id")
        return self


class QueryItems(Page):
    type: Kind | None = None


class SearchItems(Search):
    type: Kind | None = None


class UpdateItem(Empty):
    id: str = Field(min_length=1)
    content: str = Field(max_length=MAX_CONTENT)
    background: str | None = Field(None, max_length=MAX_CONTENT)


class DeleteItems(Empty):
    ids: Ids


class ListScenes(Empty):
    path_prefix: Prefix | None = None


class NameScene(Empty):
    path: ScenePath


class WriteScene(NameScene):
    content: str
    summary: str | None = None


class WriteProfile(Empty):
    content: str


class Accepted(BaseModel):
    accepted_ids: list[str]
    total_count: int


class Deleted(BaseModel):
    deleted_count: int


class StoredMessage(BaseModel):
    id: str
    role: str
    content: str
    timestamp: Time
    score: float | None = None


class MessageHits(BaseModel):
    messages: list[StoredMessage]


class MessagePage(MessageHits):
    total: int


class Item(BaseModel):
    id: str
    type: Kind
    content: str
    background: str | None = None
    created_at: Time
    updated_at: Time
    score: float | None = None


class ItemHits(BaseModel):
    items: list[Item]


class ItemPage(ItemHits):
    total: int


class Updated(BaseModel):
    updated_at: Time


class UpdatedItem(Updated):
    id: str


class UpdatedScene(Updated):
    path: str


class SceneEntry(BaseModel):
    path: str
    summary: str | None = None
    created_at: Time
    updated_at: Time


class SceneList(BaseModel):
    entries: list[SceneEntry]
    total: int


class Document(BaseModel):
    content: str | None
    created_at: Time | None
    updated_at: Time | None


class SceneDocument(Document):
    path: str


class LayerStatus(BaseModel):
    queued: int
    running: int
    queued_sessions: list[str]
    running_sessions: list[str]
    idle: bool
    pending: int = Field(description="Work that waits for a threshold or a timer. It does not count against `idle`.")


class Status(BaseModel):
    l1: LayerStatus
    l2: LayerStatus
    l3: LayerStatus
