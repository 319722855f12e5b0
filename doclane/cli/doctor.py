"""`doclane doctor`: check what the settings point at, and say how to cure each fault."""

import argparse
import secrets
import tempfile
from collections.abc import Callable
from pathlib import Path

from doclane.callback.allow import check_urls
from doclane.callback.secret import signing_secret
from doclane.errors import DoclaneError
from doclane.jobs.files import Files, open_state
from doclane.jobs.tenants import Tenants
from doclane.service.queues import broker_parameters
from doclane.settings import EngineSettings, ServiceSettings
from doclane.storage.opening import open_store, require_conditional_writes


class _OptionalMissing(Exception):
    """Something optional is absent. Doclane works without it."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "example:\n  DOCLANE_STORE=s3://documents doclane doctor\n\n"
        "The exit status is 1 if any line says FAIL. A line that says warn is optional."
    )


def run(arguments: argparse.Namespace) -> int:
    service, engines = ServiceSettings.read(), EngineSettings.read()
    checks: dict[str, Callable[[], str]] = {
        "store": lambda: _store(service),
        "tenants": lambda: _tenants(service),
        "broker": lambda: _broker(service),
        "OCR": _ocr,
        "models": lambda: _optional_models(engines),
        "language model": lambda: _language_model(engines),
        "fonts": lambda: _fonts(engines),
        "LibreOffice": lambda: _libreoffice(engines),
    }
    failed = False
    for name, check in checks.items():
        try:
            verdict, said = "ok", check()
        except _OptionalMissing as lack:
            verdict, said = "warn", str(lack)
        except DoclaneError as error:
            verdict, said, failed = "FAIL", error.detail, True
        print(f"{verdict:4}  {name}: {said}", flush=True)
    return int(failed)


def _store(settings: ServiceSettings) -> str:
    try:
        require_conditional_writes(open_state(settings))
        store, key = open_store(settings.store), f"doclane-probe-{secrets.token_hex(4)}"
        store.put(key, b"")
        store.delete(key)
    except DoclaneError as error:
        cause = error.detail.removesuffix(" Repeat with the same id.")
        detail = f"{cause} Check DOCLANE_STORE, the AWS_* settings, and that the store is running."
        raise DoclaneError(error.code, detail) from None
    return f"{store.url('')} is writable, and the state store has conditional writes."


def _tenants(settings: ServiceSettings) -> str:
    tenants, state = Tenants(settings), open_state(settings)
    Files(open_store(settings.store), state, tenants)
    for tenant in tenants:
        check_urls(tenant)
        if tenant.webhook_secret:
            signing_secret(state, tenant)
    if not tenants.need_keys:
        return "No key is set, so only this machine is served. Set DOCLANE_API_KEY for more."
    return ", ".join(tenant.name for tenant in tenants)


def _broker(settings: ServiceSettings) -> str:
    if not settings.broker_url:
        return "In process. Set DOCLANE_BROKER_URL to run separate workers."
    import pika

    parameters = broker_parameters(settings.broker_url.get_secret_value())
    address = f"{parameters.host}:{parameters.port}"
    try:
        pika.BlockingConnection(parameters).close()
    except Exception as error:  # pika raises from several unrelated hierarchies
        raise DoclaneError(
            "invalid_settings",
            f"{address} gave no connection ({type(error).__name__}). Start RabbitMQ, or correct"
            " the host, user, password and vhost in DOCLANE_BROKER_URL.",
        ) from None
    return f"RabbitMQ answers at {address}."


def _ocr() -> str:
    try:
        from doclane.engines.ocr.rapid import small_engine

        small_engine()
    except Exception as error:  # a native library that is missing, or overwritten by another build
        raise DoclaneError(
            "engine_unavailable",
            f"The engine does not load ({error}). Reinstall rapidocr, onnxruntime and"
            " opencv-python-headless, and no other OpenCV package.",
        ) from None
    return "The default models load."


def _optional_models(settings: EngineSettings) -> str:
    from doclane.engines.ocr.published import OPTIONAL_MODELS, pulled_models

    pulled = pulled_models(settings.model_dir)
    if absent := [name for name in OPTIONAL_MODELS if name not in pulled]:
        raise _OptionalMissing(
            f"Not pulled into {settings.model_dir}: {', '.join(absent)}. Scans are read without"
            " them, which is the measured default. `doclane models pull` turns them on."
        )
    return f"The optional models for scans are in {settings.model_dir}."


def _language_model(settings: EngineSettings) -> str:
    if not settings.llm_url:
        raise _OptionalMissing(
            "None is set. For summaries, graphs and translation, set DOCLANE_LLM_URL."
        )
    from doclane.engines.chat import language_model

    language_model(settings).complete([{"role": "user", "content": "Say OK."}], max_tokens=1)
    return "DOCLANE_LLM_URL answers."


def _fonts(settings: EngineSettings) -> str:
    from doclane.engines.fonts import SCRIPTS, script_fonts

    found = script_fonts(settings.font_path)
    if absent := {name: package for name, _, package in SCRIPTS.values() if not found[name]}:
        raise _OptionalMissing(
            f"None covers {', '.join(absent)}, so PDFs cannot be translated into them. Install"
            f" {' and '.join(sorted(set(absent.values())))}, or set DOCLANE_FONT_PATH."
        )
    return f"{', '.join(found)} are covered."


def _libreoffice(settings: EngineSettings) -> str:
    from doclane.engines.libreoffice import find_libreoffice, save_as

    if (program := find_libreoffice(settings)) is None:
        raise _OptionalMissing(
            "Not found, so Office files are read but not laid out as pages. Install"
            " libreoffice-writer, -impress and -calc, or set DOCLANE_LIBREOFFICE to the program."
        )
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "probe.rtf")).write_text(r"{\rtf1 Probe}")
        save_as(source, "rtf", Path(folder, "probe.pdf"))
    return f"{program} converts."
