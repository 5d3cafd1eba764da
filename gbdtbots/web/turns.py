"""Requests take turns to think, and one whose page has moved on is dropped."""

import asyncio
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from gbdtbots.game import Game
from gbdtbots.web.memory import MemoryBound
from gbdtbots.web.thinking import forget_trees

MAX_WAITING = 32
MAX_SEARCHES = 2
"""In all games together, since each needs memory for its tree."""


class Turns:
    """One search at a time in each game, which spares games from being thread-safe."""

    def __init__(self) -> None:
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: Counter[str] = Counter()
        self._searches, self._running = asyncio.Semaphore(MAX_SEARCHES), 0
        self._memory = MemoryBound(forget_trees)

    async def take(self, request: Request, game: Game, work: Callable[[threading.Event], Any]) -> Any:
        if self._waiting[game.name] >= MAX_WAITING:
            raise HTTPException(429, f"{MAX_WAITING} searches are waiting already. Try again in a moment.")
        abandoned = threading.Event()

        async def watch() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            abandoned.set()

        watcher = asyncio.create_task(watch())
        self._waiting[game.name] += 1
        try:
            async with self._locks[game.name], self._searches:
                if abandoned.is_set():
                    return None
                self._running += 1
                try:
                    return await run_in_threadpool(work, abandoned)
                finally:
                    self._running -= 1
                    self._memory.enforce(is_idle=not self._running)
        finally:
            abandoned.set()
            self._waiting[game.name] -= 1
            watcher.cancel()
