"""The one exception that Doclane raises on purpose, and its stable codes."""

from typing import Literal

ErrorCode = Literal[
    "invalid_task",
    "source_not_found",
    "unsupported_format",
    "empty_file",
    "corrupt_file",
    "password_required",
    "too_large",
    "timeout",
    "out_of_memory",
    "engine_unavailable",
    "source_changed",
    "hash_mismatch",
    "unauthorized",
    "forbidden",
    "not_found",
    "conflict",
    "overloaded",
    "store_unavailable",
    "service_unavailable",
    "invalid_settings",
    "worker_lost",
    "internal_error",
]


class DoclaneError(Exception):
    """`detail` names the cause and the cure. `retryable` means that a repeat may succeed."""

    def __init__(self, code: ErrorCode, detail: str, retryable: bool = False) -> None:
        super().__init__(code, detail, retryable)
        self.code: ErrorCode = code
        self.detail = detail
        self.retryable = retryable or code in ("overloaded", "store_unavailable")

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


def is_outage(error: BaseException) -> bool:
    return isinstance(error, DoclaneError) and error.code == "store_unavailable"


def damaged(name: str) -> DoclaneError:
    return DoclaneError(
        "corrupt_file",
        f"'{name}' is damaged or cut short. Upload it again, or open it in its own program and"
        " save it again.",
    )
