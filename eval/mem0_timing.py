"""Times mem0, in its own environment: python mem0_timing.py FOLDER ingest|search|live FILE."""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path


def main(folder: str, task: str, file: str) -> None:
    """Prints the seconds that each line of the file took."""
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)
    # The `yester` command sets it for itself.
    os.environ.pop("OPENBLAS_NUM_THREADS", None)
    memory = import_module("mem0").Memory.from_config(
        {
            # Never called, since nothing is inferred.
            "llm": {
                "provider": "openai",
                "config": {"api_key": "none", "openai_base_url": "http://127.0.0.1"},
            },
            "embedder": {
                "provider": "huggingface",
                "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"},
            },
            "vector_store": {
                "provider": "qdrant",
                "config": {
                    "path": f"{folder}/qdrant",
                    "on_disk": True,
                    "embedding_model_dims": 384,
                },
            },
            "history_db_path": f"{folder}/history.db",
        }
    )
    seconds = []
    for item in list(map(json.loads, Path(file).read_text(encoding="utf-8").splitlines())):
        added, sought = (item, None) if task == "ingest" else (None, item)
        if task == "live":
            added, sought = item[0], item[1]["messages"][0]["content"]
        started = time.perf_counter()
        if added:
            memory.add(added["messages"], user_id="user", infer=False)
        if sought:
            memory.search(sought, filters={"user_id": "user"}, top_k=20)
        seconds.append(time.perf_counter() - started)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
