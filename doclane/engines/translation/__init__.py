"""Translation engines: a chat model, a LibreTranslate server or a local model."""

from doclane.engines.translation.base import Translator
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings


def translator(settings: EngineSettings) -> Translator:
    """The configured engine. A dedicated translation engine is preferred to the chat model."""
    from doclane.engines.endpoint import Endpoint

    if settings.translate_url:
        from doclane.engines.translation.libre import LibreTranslator

        endpoint = Endpoint(
            "TRANSLATE", settings.translate_url, settings.translate_key, settings.engine_seconds
        )
        return LibreTranslator(endpoint)
    if settings.translate_model:
        from doclane.engines.translation.local import LocalTranslator

        return LocalTranslator(settings.translate_model, settings.model_dir)
    if settings.llm_url:
        from doclane.engines.chat import language_model
        from doclane.engines.translation.chat import ChatTranslator

        chat = language_model(settings)
        return ChatTranslator(chat, settings.llm_model, settings.llm_context_tokens)
    raise DoclaneError(
        "engine_unavailable",
        "Translation needs an engine. Set DOCLANE_LLM_URL to an OpenAI-compatible endpoint,"
        " DOCLANE_TRANSLATE_URL to a LibreTranslate-compatible one, or DOCLANE_TRANSLATE_MODEL"
        " to the folder of a CTranslate2 model.",
    )
