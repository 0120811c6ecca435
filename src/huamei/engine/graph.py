"""An ONNX graph of a voice, run whole or chunk by chunk."""

import json
import threading
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from huamei.engine.manifest import Manifest
from huamei.errors import VoiceError

_FLAGS = (np.array(0, np.int64), np.array(1, np.int64))


class Graph:
    """Safe to share between threads. It keeps a session for each thread count it is run with."""

    def __init__(self, folder: Path, manifest: Manifest, stem: str, threads: int) -> None:
        self._path = folder / f"{stem}.onnx"
        try:
            self._model = self._path.read_bytes()
        except OSError as error:
            raise VoiceError(f"the voice is damaged: {self._path}: {error.strerror}") from error
        if zlib.crc32(self._model) != manifest.graphs.get(stem):
            raise VoiceError(f"the voice is damaged: {self._path} does not match its checksum")
        self._sessions: dict[int, onnxruntime.InferenceSession] = {}
        self._lock = threading.Lock()
        self.notes = notes = self._session(threads).get_modelmeta().custom_metadata_map
        self.lookahead = int(notes.get("lookahead", 0))  # frames by which the output lags
        shapes = json.loads(notes.get("states", "{}"))
        self.initial = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}

    def run(self, feeds: dict[str, np.ndarray], threads: int) -> list[np.ndarray]:
        outputs: Any = self._session(threads).run(None, feeds)
        return outputs

    def _session(self, threads: int) -> onnxruntime.InferenceSession:
        with self._lock:
            if threads not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                options.enable_mem_pattern = False  # a pattern is kept for every input length
                options.log_severity_level = 4  # failures reach us as exceptions
                # Left spinning after a run, one graph's threads starve the next graph's.
                options.add_session_config_entry("session.force_spinning_stop", "1")
                try:
                    self._sessions[threads] = onnxruntime.InferenceSession(
                        self._model, options, ["CPUExecutionProvider"]
                    )
                except Exception as error:  # ONNX Runtime's errors share no other base
                    raise VoiceError(f"ONNX Runtime cannot load {self._path}: {error}") from error
            return self._sessions[threads]


class Stream:
    """One sentence's pass through a streamed graph, which hands its state on between chunks."""

    def __init__(self, graph: Graph, threads: int) -> None:
        self._graph, self._threads, self._states = graph, threads, graph.initial

    def push(self, last: bool, **inputs: np.ndarray) -> list[np.ndarray]:
        """Take and return time-major arrays. A first chunk must outlast the lookahead."""
        feeds = {name: array[None] for name, array in inputs.items()}
        outputs = self._graph.run({**feeds, "last": _FLAGS[last], **self._states}, self._threads)
        split = len(outputs) - len(self._states)
        self._states = dict(zip(self._states, outputs[split:], strict=True))
        return [output[0] for output in outputs[:split]]
