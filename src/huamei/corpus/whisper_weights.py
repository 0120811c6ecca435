"""Whisper's published weights in CTranslate2's format.

CTranslate2's own converter needs PyTorch and Transformers, gigabytes to install, only to read
the file. This fills in the same specification from NumPy arrays.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

_COPIED = ("tokenizer.json", "preprocessor_config.json")
FILES = ("model.safetensors", "config.json", "generation_config.json", *_COPIED)


def convert(source: Path, target: Path) -> None:
    """From a folder with `FILES` to an empty one, with the matrices in int8."""
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill(spec, load_file(source / "model.safetensors"))

    generation = json.loads((source / "generation_config.json").read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(n) for n in range(config["vocab_size"])])

    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in _COPIED:
        shutil.copyfile(source / name, target / name)


def _fill(spec: Any, weights: dict[str, np.ndarray]) -> None:
    def linear(layer: Any, *names: str) -> None:
        """Several projections of one input become one. That of the keys has no bias."""
        matrices = [weights.pop(f"{name}.weight") for name in names]
        zeros = np.zeros(len(matrices[0]), matrices[0].dtype)
        layer.weight = np.concatenate(matrices)
        layer.bias = np.concatenate([weights.pop(f"{name}.bias", zeros) for name in names])

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(block: Any, name: str, groups: list[str]) -> None:
        norm(block.layer_norm, f"{name}_layer_norm")
        for layer, group in zip(block.linear, groups, strict=True):
            linear(layer, *(f"{name}.{part}_proj" for part in group.split()))

    for half, name in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        norm(half.layer_norm, f"{name}.layer_norm")
        for n, block in enumerate(half.layer):
            prefix = f"{name}.layers.{n}"
            attention(block.self_attention, f"{prefix}.self_attn", ["q k v", "out"])
            if half is spec.decoder:
                attention(block.attention, f"{prefix}.encoder_attn", ["q", "k v", "out"])
            norm(block.ffn.layer_norm, f"{prefix}.final_layer_norm")
            linear(block.ffn.linear_0, f"{prefix}.fc1")
            linear(block.ffn.linear_1, f"{prefix}.fc2")
    linear(spec.encoder.conv1, "model.encoder.conv1")
    linear(spec.encoder.conv2, "model.encoder.conv2")
    # Quantising works in place, so the two uses of the tied matrix cannot share it.
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = spec.decoder.embeddings.weight.copy()
