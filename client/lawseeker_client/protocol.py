"""The envelope of a request and the limits that both ends know. docs/protocol.md describes every message."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgpack

from lawseeker_client.errors import BadRequest, LimitExceeded

VERSION = 1
DEFAULT_ADDRESS = "tcp://127.0.0.1:5577"

MAX_MESSAGE_BYTES = 64 * 2**20
MAX_VARIABLES = 64
MAX_LEVELS = 50  # of a group
MAX_OUTPUTS = 32
MAX_BATCH = 1_000
MAX_ROWS = 200_000  # of a bulk tell, a pool or a prediction
MAX_PAGE = 2_000
MAX_STUDIES = 2_000
MAX_WAITING = 1_000  # requests that the daemon holds at once


def encode_request(request_id: str, operation: str, arguments: Mapping[str, Any]) -> bytes:
    request = {"version": VERSION, "id": request_id, "op": operation, "args": arguments}
    try:
        message: bytes = msgpack.packb(request, default=plain)
    except (TypeError, ValueError, OverflowError) as error:
        raise BadRequest(f"cannot send the arguments of {operation}: {error}") from None
    check_size(message)
    return message


def check_size(message: bytes) -> None:
    if len(message) > MAX_MESSAGE_BYTES:
        raise LimitExceeded(
            f"a message has at most {MAX_MESSAGE_BYTES:,} bytes, and this one has {len(message):,}: send fewer rows"
        )


def plain(value: Any) -> Any:
    """The built-in equal of a value from NumPy, pandas or the like, none of which the client imports."""
    if hasattr(value, "columns"):
        return value.to_dict("records")
    if hasattr(value, "keys"):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    if hasattr(value, "__float__"):
        return float(value)
    raise TypeError(f"expected a number, text, list or dict, not {type(value).__name__}")
