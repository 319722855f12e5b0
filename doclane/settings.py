"""Settings, read from `DOCLANE_*` environment variables."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from doclane.defaults import JOB_MEMORY_MB, JOB_SECONDS
from doclane.errors import DoclaneError


def _default_model_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "doclane" / "models"


def _request_fields(given: object) -> object:
    with suppress(ValueError):
        given = json.loads(given) if isinstance(given, str) else given
    if not isinstance(given, dict):
        raise ValueError('give a JSON object, such as {"enable_thinking": false}')
    if "messages" in given or given.get("stream"):
        raise ValueError("it cannot set 'messages', or turn 'stream' on")
    return given


RequestFields = Annotated[dict[str, Any], NoDecode, BeforeValidator(_request_fields)]


class BaseEnvironment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DOCLANE_", env_ignore_empty=True, frozen=True)

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            problems = (
                f"DOCLANE_{str(problem['loc'][0]).upper()}: {problem['msg']}"
                for problem in error.errors(include_input=False)
            )
            raise DoclaneError("invalid_settings", "; ".join(problems)) from None


class EngineSettings(BaseEnvironment):
    """Which models and outside programs do the work. Results depend on these."""

    model_dir: Path = Field(default_factory=_default_model_dir)
    libreoffice: str | None = None  # the program's path, or "off"; by default found on PATH
    font_path: str | None = None  # font files or folders, separated as in PATH

    llm_url: str | None = None
    llm_key: SecretStr | None = None
    llm_model: str | None = None
    llm_extra: RequestFields = {}
    llm_context_tokens: PositiveInt = 8192
    vlm_url: str | None = None
    vlm_key: SecretStr | None = None
    vlm_model: str | None = None
    vlm_extra: RequestFields = {}
    embed_url: str | None = None
    embed_key: SecretStr | None = None
    embed_model: str | None = None
    embed_tokenizer: str | None = None
    translate_url: str | None = None
    translate_key: SecretStr | None = None
    translate_model: str | None = None  # a local CTranslate2 model
    speech_model: str | None = None

    engine_concurrency: PositiveInt = 4  # requests in flight per job
    engine_seconds: PositiveFloat = 120  # per request


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ServiceSettings(BaseEnvironment):
    """How the service runs. Results do not depend on these."""

    store: str = "./data"
    state_store: str | None = None
    buckets: str = ""  # further buckets that a task may name
    broker_url: SecretStr | None = None
    queue_prefix: str = Field("doclane", pattern=r"^[A-Za-z_][A-Za-z0-9_.-]{0,99}$")

    api_key: SecretStr | None = None
    tenants_file: Path | None = None
    webhook_secret: SecretStr | None = None
    callback_allow: str = "loopback"
    source_allow: str = ""
    cors_allow: str = ""
    claim_url: str | None = None
    claim_after_seconds: NonNegativeFloat = 300

    retention_days: PositiveFloat = 30
    sync_seconds: PositiveFloat = 3
    sweep_seconds: PositiveFloat = 30
    lease_seconds: PositiveFloat = 60
    job_seconds: PositiveFloat = JOB_SECONDS
    drain_seconds: NonNegativeFloat = 8
    job_memory_mb: PositiveInt = JOB_MEMORY_MB
    max_file_mb: PositiveFloat = 2048
    max_queued_jobs: PositiveInt = 10_000
    sync_concurrency: PositiveInt = Field(default_factory=lambda: min(_cores(), 8))
    concurrency: PositiveInt = Field(default_factory=lambda: min(_cores(), 8))  # of each queue
    log_level: str = Field("info", pattern="(?i)^(debug|info|warning|error)$")
