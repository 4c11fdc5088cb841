"""RPC errors, each with the gRPC status code that the client receives."""

import traceback

import grpc

from segscore.errors import InputError
from segscore_daemon.logs import logger

# The retry delay sent to a client whose call is rejected for overload.
RETRY_MS = 1000


class RpcError(Exception):
    """An error with a gRPC status `code`."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class OverloadedError(RpcError):
    """A capacity limit is reached, so the same call may succeed on retry."""

    def __init__(self, reason: str) -> None:
        message = f"{reason}; retry after {RETRY_MS} ms"
        super().__init__(grpc.StatusCode.RESOURCE_EXHAUSTED, message)


class UnauthenticatedError(RpcError):
    def __init__(self) -> None:
        super().__init__(grpc.StatusCode.UNAUTHENTICATED, "the token is missing or wrong")


class PayloadTooLargeError(RpcError):
    def __init__(self, message: str) -> None:
        super().__init__(grpc.StatusCode.RESOURCE_EXHAUSTED, message)


class DeadlineExceededError(RpcError):
    def __init__(self, message: str) -> None:
        super().__init__(grpc.StatusCode.DEADLINE_EXCEEDED, message)


def clear_tracebacks(error: BaseException | None) -> None:
    """Free the request that the frames of `error` hold, which are part of a reference cycle."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__


def to_rpc_error(error: Exception) -> RpcError:
    if isinstance(error, RpcError):
        return error
    if isinstance(error, InputError):
        return RpcError(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    logger.error("A call failed", exc_info=error, extra={"fields": {"event": "fault"}})
    return RpcError(grpc.StatusCode.INTERNAL, f"the daemon failed with {type(error).__name__}")
