"""The extractor that the settings name."""

from pathlib import Path

from yester.extraction.builtin import BuiltinExtractor
from yester.extraction.interface import Extractor
from yester.extraction.model import ModelExtractor
from yester.models import ModelServer


def extractor_for(
    server: ModelServer | None, cache_dir: Path | None = None, max_tokens: int | None = None
) -> Extractor:
    return ModelExtractor(server, cache_dir, max_tokens) if server else BuiltinExtractor()
