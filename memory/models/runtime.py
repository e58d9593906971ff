"""ONNX Runtime, as every local model uses it.

Each input runs alone on one thread. Quantisation scales by batch, so neighbours would change a
result, and whole inputs side by side keep the cores busier than one divided among them.
"""

import gc
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple, cast

Input = TypeVar("Input")
Output = TypeVar("Output")
Given = TypeVarTuple("Given")

_loaded: dict[object, object] = {}
_loading = threading.RLock()


@cache
def _threads(_process: int) -> ThreadPoolExecutor:
    """One for each core but the caller's. A forked process has none of its parent's."""
    return ThreadPoolExecutor(max(1, min(os.cpu_count() or 1, 8) - 1))


def open_session(model: Path | bytes) -> Callable[[], Any]:
    """Call the result for the session, which is `loaded_ahead`."""
    # The import itself queues telemetry events, so the library's own switch comes too late.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    providers = ["CPUExecutionProvider"]
    return loaded_ahead(partial(onnxruntime.InferenceSession, model, options, providers))


def loaded_ahead(load: Callable[[], Output]) -> Callable[[], Output]:
    """For what frees the interpreter as it loads: it starts now, and is waited for when called."""
    loaded: list[Output] = []
    # A forked process would wait in vain for its parent's thread.
    lock = cache(lambda _process: threading.Lock())

    def result() -> Output:
        with lock(os.getpid()):
            if not loaded:
                loaded.append(load())
        return loaded[0]

    lock(os.getpid())
    # If it fails there, the caller tries again, and meets the fault itself.
    _threads(os.getpid()).submit(result)
    return result


def shared(load: Callable[[*Given], Output]) -> Callable[[*Given], Output]:
    """A process loads it once for each set of arguments, until `unload_models`."""

    def loaded(*given: *Given) -> Output:
        # One that is loaded must not wait for another's download.
        if (model := _loaded.get(key := (load, given))) is None:
            with _loading:
                model = _loaded[key] = _loaded.get(key) or load(*given)
        return cast(Output, model)

    return loaded


def unload_models() -> None:
    with _loading:
        _loaded.clear()
    gc.collect()


def run_each(run: Callable[[Input], Output], inputs: Sequence[Input]) -> list[Output]:
    """The spare threads start at the front and the caller at the back, so none of them waits."""
    futures = [_threads(os.getpid()).submit(run, each) for each in inputs[:-1]]
    own: list[Output] = []
    try:
        while len(own) < len(inputs) and (not own or futures[-len(own)].cancel()):
            own.append(run(inputs[-1 - len(own)]))
        return [each.result() for each in futures[: len(inputs) - len(own)]] + own[::-1]
    finally:
        for each in futures:
            each.cancel()


def meanwhile(work: Callable[[], Output]) -> Callable[[], Output]:
    """Starts it on a spare thread. If none has taken it up, whoever wants its result does it."""
    future = _threads(os.getpid()).submit(work)
    return lambda: work() if future.cancel() else future.result()


def encodable(text: str) -> str:
    """JSON can spell half a surrogate pair, which a tokeniser refuses."""
    return text.encode(errors="replace").decode()
