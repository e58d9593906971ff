"""Writes the tokeniser's file as SentencePiece has it, which loads in far less memory."""

import base64
import json
from pathlib import Path

from sentencepiece.sentencepiece_model_pb2 import ModelProto


def write_pieces(tokenizer: Path, target: Path) -> None:
    published = json.loads(tokenizer.read_bytes())
    model, kinds = ModelProto(), ModelProto.SentencePiece
    special = {each["id"] for each in published["added_tokens"]}
    for id_, (piece, score) in enumerate(published["model"]["vocab"]):
        kind = kinds.CONTROL if id_ in special else kinds.NORMAL
        is_unknown = id_ == published["model"]["unk_id"]
        model.pieces.add(piece=piece, score=score, type=kinds.UNKNOWN if is_unknown else kind)
    for step in published["normalizer"]["normalizers"]:
        if step["type"] == "Precompiled":
            table = base64.b64decode(step["precompiled_charsmap"])
            model.normalizer_spec.precompiled_charsmap = table
    target.write_bytes(model.SerializeToString())
