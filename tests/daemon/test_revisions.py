import asyncio
import random
import threading
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp
import grpc
import pytest
from stub_engine import StubEngine

from segscore import Segment
from segscore.v1 import quality_pb2 as wire
from segscore.v1.quality_pb2_grpc import QualityStub
from segscore_daemon.access import AccessPolicy
from segscore_daemon.errors import OverloadedError
from segscore_daemon.grpc_server import serve_grpc
from segscore_daemon.handlers import RequestHandlers
from segscore_daemon.http_server import create_http_app, serve_http
from segscore_daemon.limits import DaemonLimits, PriorityQueueConfig
from segscore_daemon.revisions import CURRENT_PEER, RevisionScheduler

LIMITS = DaemonLimits(PriorityQueueConfig("keystroke", thread_count=1, max_calls=12, urgent=True))


async def run_calls(calls, max_waiting=10):
    """Queue the (peer, source, target) `calls` behind a running one. Return the run order."""
    scheduler, order = RevisionScheduler(1, max_waiting), []

    async def run_call(index, peer, *texts):
        CURRENT_PEER.set(peer)
        async with scheduler.acquire_slot(Segment(*texts)):
            order.append(index)

    async with scheduler.acquire_slot(Segment("", "")):
        tasks = [asyncio.create_task(run_call(i, *call)) for i, call in enumerate(calls)]
        await asyncio.sleep(0)
    outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    assert all(isinstance(outcome, OverloadedError | None) for outcome in outcomes)
    return order


@pytest.mark.parametrize(
    ("second_call", "expected_order"),
    [
        (("a", "Door", "Tür"), [1, 0]),
        (("a", "Door", "Tü"), [0, 1]),
        (("a", "Gate", "Tür"), [0, 1]),
        (("b", "Door", "Tür"), [0, 1]),
    ],
)
def test_only_another_target_from_the_same_peer_overtakes(second_call, expected_order):
    assert asyncio.run(run_calls([("a", "Door", "Tü"), second_call])) == expected_order


@pytest.mark.parametrize("seed", range(10))
def test_latest_revisions_run_first_and_only_superseded_ones_are_rejected(seed):
    rng = random.Random(seed)
    calls = [(rng.choice("abc"), rng.choice("xyz"), str(i)) for i in range(rng.randrange(40))]
    latest = sorted({call[:2]: index for index, call in enumerate(calls)}.values())
    order = asyncio.run(run_calls(calls))
    assert order[: len(latest)] == latest
    assert len(order) == min(len(calls), 10)


@pytest.mark.parametrize("seed", range(10))
def test_cancellation_at_any_step_frees_the_slot(seed):
    async def run_scenario():
        rng, scheduler, tasks = random.Random(seed), RevisionScheduler(1, 3), []

        async def run_call(target):
            async with scheduler.acquire_slot(Segment("Door", target)):
                await asyncio.sleep(0)

        for index in range(60):
            tasks.append(asyncio.create_task(run_call(str(index))))
            for _ in range(rng.randrange(3)):
                await asyncio.sleep(0)
            if rng.random() < 0.5:
                rng.choice(tasks[-4:]).cancel()
        async with asyncio.timeout(10):
            outcomes = await asyncio.gather(*tasks, return_exceptions=True)
            await run_call("last")
        return outcomes

    allowed = OverloadedError | asyncio.CancelledError | None
    assert all(isinstance(outcome, allowed) for outcome in asyncio.run(run_scenario()))


class BlockingEngine(StubEngine):
    def __init__(self):
        super().__init__()
        self.is_released = threading.Event()

    def stream(self, pairs, **options):
        assert self.is_released.wait(60)
        return super().stream(pairs, **options)


@asynccontextmanager
async def connect_grpc_editors(handlers):
    """Each editor has its own connection, and all edit the same segment."""
    async with AsyncExitStack() as stack:
        port = await stack.enter_async_context(serve_grpc(handlers, AccessPolicy(), 0, 0))
        options = [("grpc.use_local_subchannel_pool", 1)]
        channels = [grpc.aio.insecure_channel(f"127.0.0.1:{port}", options) for _ in range(3)]
        stubs = [QualityStub(await stack.enter_async_context(channel)) for channel in channels]

        async def send_keystroke(editor, target):
            request = wire.ScoreRequest(segments=[{"source": "Door", "target": target}])
            try:
                return (await stubs[editor].Score(request)).results[0].target
            except grpc.RpcError as error:
                assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED

        yield send_keystroke


@asynccontextmanager
async def connect_http_editors(handlers):
    """All editors have one address, and each edits its own file."""
    access = AccessPolicy()
    async with (
        serve_http(create_http_app(handlers, access), access, 0, 0) as port,
        aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session,
    ):

        async def send_keystroke(editor, target):
            body = {"segments": [{"file": f"{editor}.xlf", "source": "Door", "target": target}]}
            async with session.post("/segscore.v1.Quality/Score", json=body) as response:
                assert response.status in (200, 429)
                return (await response.json())["results"][0]["target"] if response.ok else None

        yield send_keystroke


@pytest.mark.parametrize("connect_editors", [connect_grpc_editors, connect_http_editors])
def test_no_latest_revision_fails_when_keystrokes_exceed_the_queue(connect_editors):
    async def run_scenario():
        engine, tasks = BlockingEngine(), []
        handlers = RequestHandlers(engine, LIMITS)

        def count_received_calls():
            rejected_count = sum(task.done() for task in tasks)
            return handlers.scheduler.get_call_count(LIMITS.interactive) + rejected_count

        async with asyncio.timeout(60), connect_editors(handlers) as send_keystroke:
            for editor in range(3):
                for length in range(1, 9):
                    tasks.append(asyncio.create_task(send_keystroke(editor, "Haustüren"[:length])))
                    while count_received_calls() < len(tasks):
                        await asyncio.sleep(0.001)
            engine.is_released.set()
            return await asyncio.gather(*tasks)

    targets = asyncio.run(run_scenario())
    assert targets[7::8] == ["Haustüre"] * 3
    assert targets.count(None) == 24 - 1 - 6
