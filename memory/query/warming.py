"""Starts the models of a first question, which load on another core while this one imports."""

from importlib import import_module

from yester.models.embedding import LocalEmbedder
from yester.models.encoder import start_encoder
from yester.models.verifier import local
from yester.query.asking.operations import may_be_computed
from yester.resources import Resources


def warm_for_ask(resources: Resources) -> None:
    if resources.space.exists and resources.is_first(warm_for_ask):
        _start_embedder(resources)
        if not resources.server:
            _start_finder(resources)


def warm_for_recall(resources: Resources, question: str, *, timeline: bool) -> None:
    if resources.is_first(warm_for_recall):
        _start_embedder(resources)
        # This fills the time until the embedder, which the sieve needs, has loaded.
        import_module("yester.query.focusing")
        if timeline and may_be_computed(resources, question):
            _start_finder(resources)


def _start_embedder(resources: Resources) -> None:
    if isinstance(resources.embedder, LocalEmbedder):
        resources.embedder.start()


def _start_finder(resources: Resources) -> None:
    from yester.models.tagger import questions

    for adapter in (questions.ADAPTER, local.ADAPTER):
        start_encoder(adapter, resources.settings.model_folder)
