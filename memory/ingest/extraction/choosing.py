"""The extractor that the settings name."""

from pathlib import Path

from yester.ingest.extraction.builtin import BuiltinExtractor
from yester.ingest.extraction.interface import Extractor
from yester.ingest.extraction.model import ModelExtractor
from yester.models import ModelServer
from yester.models.verifier import Verifier


def extractor_for(
    server: ModelServer | None,
    model_folder: Path | None,
    cache_dir: Path | None = None,
    max_tokens: int | None = None,
    verifier: Verifier | None = None,
) -> Extractor:
    return (
        ModelExtractor(server, cache_dir, max_tokens, verifier)
        if server
        else BuiltinExtractor(model_folder)
    )
