"""Settings, from `KB_*`. Those that Doclane has too are read from Doclane's own names."""

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KB_", env_ignore_empty=True)

    database_url: SecretStr
    api_keys: dict[str, SecretStr]  # JSON: each tenant's key
    public_url: str = "http://127.0.0.1:8100"  # where Doclane reaches this API
    doclane_url: str = "http://127.0.0.1:8000"
    milvus_url: str | None = None  # keeps the vectors there, in place of pgvector
    milvus_token: SecretStr | None = None
    milvus_collection: str = "knowledge_base"
    max_upload_mb: float = 200
    offer_again_seconds: float = 60  # the least silence after which a running task is offered
    least_similarity: float = 0.7  # for a passage to count as evidence by meaning alone
    model_seconds: float = 120  # for a reply from the chat or rerank endpoint
    rerank_url: str | None = None
    rerank_key: SecretStr | None = None
    rerank_model: str | None = None

    store: str = Field(validation_alias="DOCLANE_STORE")
    webhook_secret: SecretStr = Field(validation_alias="DOCLANE_WEBHOOK_SECRET")
    doclane_key: SecretStr | None = Field(None, validation_alias="DOCLANE_API_KEY")
    llm_url: str | None = Field(None, validation_alias="DOCLANE_LLM_URL")
    llm_key: SecretStr | None = Field(None, validation_alias="DOCLANE_LLM_KEY")
    llm_model: str | None = Field(None, validation_alias="DOCLANE_LLM_MODEL")
    llm_context_tokens: int = Field(8192, validation_alias="DOCLANE_LLM_CONTEXT_TOKENS")
