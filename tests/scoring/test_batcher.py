import threading
from concurrent.futures import CancelledError
from contextvars import copy_context

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from processes import wait_until

from segscore.scoring.inference import batcher as batching
from segscore.scoring.inference.batcher import Batcher
from segscore.scoring.request_context import REQUEST_CONTEXT, RequestContext


class FakeBackend:
    """Uses strings as pairs. Each batch blocks until the test releases it."""

    def __init__(self):
        self.batcher, self.batches = Batcher(slots=1, batch_tokens=8), []
        self.permits = threading.Semaphore(0)

    def run(self, pairs):
        self.batches.append(pairs)
        assert self.permits.acquire(timeout=60)
        return [pair.upper() for pair in pairs]

    def submit(self, request_context, *pairs):
        context = copy_context()
        context.run(REQUEST_CONTEXT.set, request_context)
        return context.run(self.batcher.submit, self.run, pairs)

    def finish(self, *outputs):
        self.permits.release(1000)
        return [output.result(60) for output in outputs]


@pytest.fixture
def network(monkeypatch):
    """Its one slot is busy with a batch, and another waits."""
    monkeypatch.setattr(batching, "STARVATION_TIMEOUT_SECONDS", 1000)
    network = FakeBackend()
    network.submit(RequestContext(), "occupied", "followed")
    wait_until(lambda: network.batches)
    yield network
    network.finish()
    network.batcher.close()


def test_pairs_of_one_length_are_batched_across_requests(network):
    outputs = [
        *network.submit(RequestContext(), "ab", "abc"),
        *network.submit(RequestContext(), "cd"),
    ]
    assert network.finish(*outputs) == ["AB", "ABC", "CD"]
    assert ["ab", "cd"] in network.batches and ["abc"] in network.batches


def test_an_urgent_request_waits_neither_for_the_running_batch_nor_for_the_queue(network):
    outputs = network.submit(RequestContext(urgent=True), "key", "keys")
    wait_until(lambda: len(network.batches) == 2)
    assert network.finish(*outputs) == ["KEY", "KEYS"]
    assert network.batches[1:3] == [["key"], ["keys"]]


def test_urgent_requests_do_not_starve_other_requests(network, monkeypatch):
    monkeypatch.setattr(batching, "STARVATION_TIMEOUT_SECONDS", 0)
    network.finish(*network.submit(RequestContext(urgent=True), *["keystroke"] * 500))
    assert ["followed"] in network.batches


def test_requests_are_scheduled_by_weight(network):
    long, short = network.submit(RequestContext(), *["long job"] * 20), ["a screen"] * 8
    network.finish(*long, *network.submit(RequestContext(weight=4), *short))
    order = [pair for (pair,) in network.batches]
    assert order[:12].count("a screen") == 8 and "long job" in order[:4]


def test_the_pairs_of_a_cancelled_request_never_run(network):
    request_context = RequestContext()
    dropped, kept = (
        network.submit(request_context, "ab", "abc"),
        network.submit(RequestContext(), "cd"),
    )
    request_context.cancelled = True
    assert network.finish(*kept) == ["CD"] and ["cd"] in network.batches
    for attempt in (
        dropped[0].result,
        dropped[1].result,
        lambda: network.submit(request_context, "ef"),
    ):
        with pytest.raises(CancelledError):
            attempt()


def test_a_failed_batch_fails_only_its_own_callers():
    batcher = Batcher(1, 8)
    bad, good = batcher.submit(lambda pairs: [int(pair) for pair in pairs], ["x", "12"])
    assert (type(bad.exception(60)), good.result(60)) == (ValueError, 12)
    batcher.close()
    assert all(output.cancelled() for output in batcher.submit(list, ["a", "bc"]))


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.tuples(st.booleans(), st.lists(st.text("ab", min_size=1, max_size=10)))))
def test_each_pair_gets_its_own_output_from_a_batch_of_one_length(calls):
    network = FakeBackend()
    network.finish()
    outputs = [o for urgent, pairs in calls for o in network.submit(RequestContext(urgent), *pairs)]
    assert network.finish(*outputs) == [pair.upper() for _, pairs in calls for pair in pairs]
    for batch in network.batches:
        assert len(set(map(len, batch))) == 1 and (len(batch) == 1 or len("".join(batch)) <= 8)
