"""The routes. Run with `uvicorn --factory examples.knowledge_base.app:create_app`."""

import json
import mimetypes
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal
from uuid import UUID

import psycopg
from fastapi import (
    APIRouter,
    BackgroundTasks,
    Depends,
    FastAPI,
    Form,
    HTTPException,
    Path,
    Request,
    Response,
    UploadFile,
)
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from doclane import DoclaneError
from doclane.callback import verify

from . import documents, tasks
from .ask import Answer, Answerer, Question
from .database import OtherModel, Pool, dimension, migrate, new_pool
from .documents import Document, NoSuchDocument, Upload
from .drawings import AreaSearch, Shape, shapes_in
from .lane import Json, Lane, storable
from .limits import LimitSize
from .mending import mend
from .models import Models, Unavailable
from .queries import Queries
from .search import Name, Result, Search, search
from .settings import Settings
from .vectors import PgVectors, Vectors


@dataclass(frozen=True)
class Services:
    settings: Settings
    pool: Pool
    lane: Lane
    vectors: Vectors
    queries: Queries
    models: Models


def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


App = Annotated[Services, Depends(_services)]


def _tenant(app: App, given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> str:
    for tenant, key in app.settings.api_keys.items():
        if secrets.compare_digest(key.get_secret_value().encode(), given.credentials.encode()):
            return tenant
    raise HTTPException(401, "This key is not in KB_API_KEYS.")


async def _signed(app: App, request: Request) -> Json:
    secret = app.settings.webhook_secret.get_secret_value()
    try:
        return verify(await request.body(), request.headers, secret)
    except DoclaneError as error:
        raise HTTPException(401, error.detail) from None


def _upload(
    file: UploadFile,
    strategy: Annotated[
        Literal["auto", "structure", "recursive", "semantic", "llm"], Form()
    ] = "auto",
) -> Upload:
    return Upload(storable(file.filename or "file")[-255:], file.file, {"strategy": strategy})


Tenant = Annotated[str, Depends(_tenant)]
Signed = Annotated[Json, Depends(_signed)]
Uploaded = Annotated[Upload, Depends(_upload)]
FileName = Annotated[str, Path(pattern=r"^(document\.(md|json|pdf)|assets/\w[\w.-]{0,200})$")]

router = APIRouter()


@router.post("/documents", status_code=202)
def add_document(
    app: App,
    tenant: Tenant,
    upload: Uploaded,
    later: BackgroundTasks,
    collection: Annotated[Name, Form()] = "default",
) -> Document:
    id = documents.add(app.pool, app.lane, tenant, collection, upload)
    later.add_task(tasks.submit, app.pool, app.lane, id)
    return show_document(app, tenant, id)


@router.put("/documents/{id}", status_code=202)
def replace_document(
    app: App, tenant: Tenant, id: UUID, upload: Uploaded, later: BackgroundTasks
) -> Document:
    documents.replace(app.pool, app.lane, tenant, id, upload)
    later.add_task(tasks.submit, app.pool, app.lane, id)
    later.add_task(documents.empty_trash, app.pool, app.lane, app.vectors)
    return show_document(app, tenant, id)


@router.get("/documents")
def list_documents(
    app: App, tenant: Tenant, collection: Name | None = None, after: UUID | None = None
) -> dict[str, list[Document]]:
    with app.pool.connection() as db:
        return {"documents": documents.page(db, tenant, collection, after)}


@router.get("/documents/{id}")
def show_document(app: App, tenant: Tenant, id: UUID) -> Document:
    with app.pool.connection() as db:
        return documents.find(db, tenant, id)


@router.get("/documents/{id}/files/{name:path}")
def read_file(app: App, tenant: Tenant, id: UUID, name: FileName) -> Response:
    with app.pool.connection() as db:
        folder = documents.results(db, tenant, id)
    if not (folder and (pieces := app.lane.store.read(folder + name))):
        raise HTTPException(404, "The document has no such file.")
    headers = {"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(pieces, headers=headers, media_type=mimetypes.guess_type(name)[0])


@router.delete("/documents/{id}", status_code=204)
def delete_document(app: App, tenant: Tenant, id: UUID, later: BackgroundTasks) -> None:
    with app.pool.connection() as db:
        documents.delete(db, tenant, id)
    later.add_task(documents.empty_trash, app.pool, app.lane, app.vectors)


@router.post("/search")
def search_documents(app: App, tenant: Tenant, request: Search) -> dict[str, list[Result]]:
    return {"results": search(app.pool, app.vectors, app.queries, app.models, tenant, request)}


@router.post("/drawings/search")
def search_drawings(app: App, tenant: Tenant, request: AreaSearch) -> dict[str, list[Shape]]:
    try:
        with app.pool.connection() as db:
            return {"shapes": shapes_in(db, tenant, request)}
    except psycopg.InternalError:
        raise HTTPException(422, "'srid' is unknown, or 'bbox' lies outside its range.") from None


@router.post("/ask")
def ask(app: App, tenant: Tenant, request: Question) -> Answer:
    def find(query: str) -> list[Result]:
        wanted = Search(query=query, **request.model_dump(exclude={"question"}))
        return search(app.pool, app.vectors, app.queries, app.models, tenant, wanted)

    answerer = Answerer(app.models, app.settings.llm_context_tokens, app.settings.least_similarity)
    return answerer.answer(request.question, find)


@router.post("/doclane/claim")
def claim(app: App, request: Signed, later: BackgroundTasks) -> dict[str, list[Json]]:
    # Doclane's sweep is our clock.
    later.add_task(documents.empty_trash, app.pool, app.lane, app.vectors)
    return {"tasks": tasks.claim(app.pool, request, app.settings.offer_again_seconds)}


@router.post("/doclane/callback", status_code=204)
def callback(app: App, event: Signed) -> None:
    tasks.receive(app.pool, app.lane, app.vectors, event["data"])


def _open_vectors(settings: Settings, dimension: int) -> Vectors:
    if not settings.milvus_url:
        return PgVectors()
    from .milvus import MilvusVectors  # needs the `milvus` extra

    return MilvusVectors(settings, dimension)


@asynccontextmanager
async def _lifespan(settings: Settings, api: FastAPI) -> AsyncIterator[None]:
    queries = Queries(settings)
    with new_pool(settings.database_url.get_secret_value()) as pool:
        with pool.connection() as db:
            migrate(db, lambda: queries.embed("sample", seconds=None))  # it may fetch the model
            vectors = _open_vectors(settings, dimension(db))  # under the migration's lock
        mend(pool, vectors, queries)
        lane, models = Lane(settings), Models(settings)
        api.state.services = Services(settings, pool, lane, vectors, queries, models)
        yield


def create_app() -> FastAPI:
    settings = Settings()  # type: ignore[call-arg, unused-ignore]
    lifespan = partial(_lifespan, settings)
    api = FastAPI(title="Knowledge base", lifespan=lifespan, docs_url=None, redoc_url=None)
    api.include_router(router)
    api.add_middleware(LimitSize, max_upload_mb=settings.max_upload_mb)

    @api.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        """FastAPI's own answer repeats the input, and so fails on any that JSON cannot hold."""
        problems = [{key: one[key] for key in ("type", "loc", "msg")} for one in error.errors()]
        return Response(json.dumps({"detail": problems}), 422, media_type="application/json")

    @api.exception_handler(NoSuchDocument)
    def not_found(_: Request, __: NoSuchDocument) -> Response:
        return JSONResponse({"detail": "There is no such document."}, 404)

    @api.exception_handler(Unavailable)
    @api.exception_handler(OtherModel)
    def unavailable(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, 503)

    return api
