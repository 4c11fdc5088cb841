"""Per-request context (priority, weight, cancellation flag), held in a ContextVar."""

from concurrent.futures import CancelledError
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(eq=False)
class RequestContext:
    # Scheduled before all non-urgent requests.
    urgent: bool = False
    # Non-urgent requests get inference time in proportion to this weight.
    weight: int = 1
    # The capacity of the prediction cache, which uses about 25 bytes per character.
    max_cache_characters: int = 2_000_000
    cancelled: bool = False

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise CancelledError


REQUEST_CONTEXT: ContextVar[RequestContext] = ContextVar("request_context")


def get_request_context() -> RequestContext:
    """Return the current context, creating a default one for a thread that has none."""
    if (context := REQUEST_CONTEXT.get(None)) is None:
        REQUEST_CONTEXT.set(context := RequestContext())
    return context
