"""Runs the command and the daemon as subprocesses."""

import json
import os
import subprocess
import sys
import threading
import time
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families

COMMAND = [sys.executable, "-m", "segscore_cli"]
# Benchmarks import this module too, and must not time the cache.
os.environ["SEGSCORE_NO_CACHE"] = "1"


def run_segscore(*arguments, input=None, env=None):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=input,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=300,
    )


def parse_output_rows(completed):
    assert completed.returncode == 0, completed.stderr
    return [json.loads(line) for line in completed.stdout.splitlines()]


def wait_until(predicate, timeout_seconds=120, interval_seconds=0.02):
    deadline = time.monotonic() + timeout_seconds
    while not (value := predicate()):
        assert time.monotonic() < deadline, f"timed out after {timeout_seconds} s"
        time.sleep(interval_seconds)
    return value


class Daemon:
    """`segscore serve` on free ports, unless the arguments name others."""

    def __init__(self, *arguments, command=COMMAND):
        self.process = subprocess.Popen(
            [*command, "serve", "--port", "0", "--http-port", "0", *map(str, arguments)],
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.log = ""
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()
        wait_until(lambda: self.get_events("started") or not self._reader.is_alive(), 1800)
        assert self.get_events("started"), f"the daemon did not start:\n{self.log}"
        (started,) = self.get_events("started")
        self.address, self.http_address = started["grpc"], started["http"]
        self.url = f"http://{self.http_address}"

    def _read_log(self):
        with self.process.stderr as lines:
            for line in lines:
                self.log += line

    def get_events(self, name):
        lines = (json.loads(line) for line in self.log.splitlines() if line.startswith("{"))
        return [line for line in lines if line["event"] == name]

    def fetch_metrics(self):
        connection = HTTPConnection(self.http_address)
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
        connection.close()
        return text

    def sum_metric(self, name, **labels):
        """Return the sum of the samples of the metric `name` that have `labels`."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.fetch_metrics())
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
        self._reader.join()
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()
