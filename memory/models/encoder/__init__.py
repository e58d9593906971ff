"""One pretrained encoder, which a small adapter makes into each of the trained models."""

from yester.models.encoder.loading import Encoder, load_encoder, start_encoder

__all__ = ["Encoder", "load_encoder", "start_encoder"]
