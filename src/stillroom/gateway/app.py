"""The HTTP side of the gateway: keys, bodies and the envelope."""

import hmac
import logging
import os
import time
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette import routing
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from stillroom import __version__
from stillroom.errors import StillroomError
from stillroom.gateway.contract import MAX_BODY_BYTES, MAX_SERVICE_ID, SERVICE_HEADER
from stillroom.gateway.openapi import document, page
from stillroom.gateway.routes import ROUTES, Route, Service
from stillroom.gateway.worker import Worker
from stillroom.memory.embeddings import Embedder
from stillroom.memory.pipeline import Pipeline
from stillroom.memory.tuning import DEFAULT_TUNING, Tuning
from stillroom.store.database import Database, open_database
from stillroom.store.registry import Identity, Registry

_ENCODINGS = ("identity", "gzip", "x-gzip", "deflate")
_ERRORS_NAMED = 20

log = logging.getLogger(__name__)


def create_app(
    home: Path,
    key: str,
    tuning: Tuning = DEFAULT_TUNING,
    embedder: Embedder | None = None,
    make_pipeline: Callable[[Database, Tuning], Pipeline] = Pipeline,
) -> Starlette:
    database, started = open_database(home), time.monotonic()
    worker = Worker(make_pipeline(database, tuning), embedder)

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        with worker.started():
            yield

    async def health(_request: Request) -> Response:
        return JSONResponse({"status": "ok", "version": __version__, "uptime": int(time.monotonic() - started)})

    async def call(request: Request) -> Response:
        try:
            service = Service(_namespace(request, key, home), home, database, worker, embedder)
            route = ROUTES.get(request.url.path)
            if route is None:
                raise HTTPException(404)
            return _envelope(200, "ok", await run_in_threadpool(_handle, route, service, await _body(request)))
        except HTTPException as refusal:
            return _refused(request, refusal)
        except (StillroomError, PoolTimeout) as error:
            log.error("%s", error)
            return _envelope(503, "the store is unavailable; the gateway's log has the cause")
        except Exception:
            log.exception("a request failed")
            return _envelope(500, "internal error")

    routes = [
        routing.Route("/v2/{route:path}", call, methods=["POST"]),
        routing.Route("/health", health),
        routing.Route("/openapi.json", lambda _request: JSONResponse(document())),
        routing.Route("/docs", lambda _request: HTMLResponse(page())),
    ]
    return Starlette(routes=routes, lifespan=lifespan, exception_handlers={HTTPException: _refused})


def _namespace(request: Request, key: str, home: Path) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode("latin-1"), key.encode()):
        raise HTTPException(
            401, "send the gateway's key as `Authorization: Bearer <key>`", {"WWW-Authenticate": "Bearer"}
        )
    try:
        service_id = request.headers.get(SERVICE_HEADER, "").encode("latin-1").strip().decode()
    except UnicodeDecodeError:
        raise HTTPException(400, f"{SERVICE_HEADER}: it must be UTF-8") from None
    if not service_id:
        raise HTTPException(401, f"name a namespace in the {SERVICE_HEADER} header")
    if len(service_id) > MAX_SERVICE_ID:
        raise HTTPException(400, f"{SERVICE_HEADER}: it has more than {MAX_SERVICE_ID} characters")
    # A worktree shares its repository's memory. Any other id, with an `@` or not, stands for itself.
    identity = Identity.parse(service_id)
    return identity.repository if identity.tree and identity in Registry(home).roots() else service_id


async def _body(request: Request) -> bytes:
    encoding = request.headers.get("content-encoding", "").strip().lower() or "identity"
    if encoding not in _ENCODINGS:
        raise HTTPException(415, "the Content-Encoding must be gzip or deflate, or absent")
    too_large, body = HTTPException(413, f"the body is larger than {MAX_BODY_BYTES} bytes"), b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
        if encoding != "identity":
            # 32 more bits accept the header of either gzip or zlib.
            body = zlib.decompressobj(zlib.MAX_WBITS + 32).decompress(body, MAX_BODY_BYTES + 1)
    except (zlib.error, ClientDisconnect):
        raise HTTPException(400, f"the body is cut short, or is not valid {encoding}") from None
    if len(body) > MAX_BODY_BYTES:
        raise too_large
    return body


def _handle(route: Route, service: Service, body: bytes) -> BaseModel | None:
    try:
        parsed = route.request.model_validate_json(body.removeprefix("\ufeff".encode()).strip() or b"{}")
    except ValidationError as invalid:
        problems = (f"{'.'.join(map(str, e['loc'])) or '(root)'}: {e['msg']}" for e in invalid.errors()[:_ERRORS_NAMED])
        raise HTTPException(400, "; ".join(problems)) from None
    return route.handler(service, parsed)


def _refused(request: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, HTTPException)
    response = _envelope(refusal.status_code, refusal.detail)
    response.headers.update(refusal.headers or {})
    return response


def _envelope(status: int, message: str, data: BaseModel | None = None) -> Response:
    body = {"code": 0 if status == 200 else status, "message": message, "request_id": f"req-{os.urandom(8).hex()}"}
    if data is not None:
        body["data"] = data.model_dump(mode="json", exclude_unset=True)
    return JSONResponse(body, status)
