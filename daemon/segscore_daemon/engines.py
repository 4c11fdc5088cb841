"""The pool of loaded engines, and the selection of one for each request."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.scoring.loading.registry import MODELS


@dataclass(frozen=True)
class ModelSelection:
    """`default` and `typing` are arguments of `load_engine`: a shipped name or a directory."""

    load_engine: Callable[[str], Engine]
    default: str
    typing: str


class EnginePool:
    """Holds the default engine, and loads each other one when a request first needs it."""

    def __init__(self, default_engine: Engine, selection: ModelSelection | None = None) -> None:
        """Without `selection`, `default_engine` is the only engine."""
        self.default_engine, self._selection = default_engine, selection
        self._loading: dict[str, asyncio.Future[Engine]] = {}

    async def get_engine(self, name: str, *, typing: bool = False) -> Engine:
        selection = self._selection
        if name:
            known_names = [*MODELS] if selection else [self.default_engine.info().name]
            if name not in known_names:
                raise InputError(f"model must be empty or one of {', '.join(known_names)}")
        if not selection:
            return self.default_engine
        name = name or (selection.typing if typing else selection.default)
        if name == selection.default:
            return self.default_engine
        loading = self._loading.get(name)
        # A failed load is retried, since the cause may be a transient network error.
        if not loading or (loading.done() and loading.exception()):
            loading = asyncio.ensure_future(asyncio.to_thread(selection.load_engine, name))
            self._loading[name] = loading
        # A cancelled call must not cancel the load, which other calls may be awaiting.
        return await asyncio.shield(loading)

    async def reload_default_engine(self) -> None:
        """Replace the engine for new calls. The previous one is freed when its last call ends."""
        if selection := self._selection:
            self.default_engine = await asyncio.to_thread(selection.load_engine, selection.default)
