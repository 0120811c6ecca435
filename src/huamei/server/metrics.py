"""Prometheus metrics. Several workers write theirs to one folder, and any of them reports all."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client import generate_latest as _generate
from prometheus_client.multiprocess import MultiProcessCollector

RESPONSES = Counter("huamei_http_responses", "HTTP responses", ["route", "status"])
REQUESTS = Counter("huamei_requests", "Utterances and readings asked for", ["protocol", "outcome"])
STREAMS = Gauge("huamei_streams", "Requests in progress", multiprocess_mode="livesum")
AUDIO = Counter("huamei_audio_seconds", "Sound made")
FIRST_AUDIO = Histogram(
    "huamei_first_audio_seconds",
    "From a whole text to its first sound",
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)


def report() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return _generate(REGISTRY)
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    return _generate(registry)
