"""Every family of networks by its config, and how a network is stored."""

import json
from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import Field, TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from huamei.errors import VoiceError
from huamei.models.convolutional import Convolutional, ConvolutionalConfig
from huamei.models.interface import Config, Network, Schema
from huamei.models.source_filter import SourceFilter, SourceFilterConfig

AcousticConfig = Annotated[ConvolutionalConfig, Field(discriminator="family")]
VocoderConfig = Annotated[SourceFilterConfig, Field(discriminator="family")]

_NETWORKS: dict[type[Config], Any] = {
    ConvolutionalConfig: Convolutional,
    SourceFilterConfig: SourceFilter,
}


def build(config: Config, schema: Schema) -> Network:
    return _NETWORKS[type(config)](config, schema)


def save_network(network: Network, path: Path) -> None:
    """Write the weights in half precision, with all that is needed to build the network again."""
    description = {"config": network.config.model_dump(), "schema": network.schema.model_dump()}
    parameters = dict(network.named_parameters())
    state = {
        key: (value.half() if key in parameters else value).contiguous().cpu()
        for key, value in network.state_dict().items()
    }
    save_file(state, path, {"network": json.dumps(description)})


def load_network(path: Path) -> Network:
    try:
        with safe_open(path, "pt") as file:
            description = json.loads(file.metadata()["network"])
            state = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        either: TypeAdapter[Config] = TypeAdapter(AcousticConfig | VocoderConfig)
        network = build(
            either.validate_python(description["config"]), Schema(**description["schema"])
        )
        network.load_state_dict(state)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise VoiceError(f"cannot load the weights in {path}: {error}") from error
    return network.eval()


@torch.no_grad()
def transplant(source: Network, target: Network) -> None:
    """Copy all weights between networks of one config, matching their tables' rows by name.

    A row that only the target has keeps its value.
    """
    state = target.state_dict()
    for key, value in source.state_dict().items():
        if key not in source.rows:
            state[key].copy_(value)
            continue
        known = {name: row for row, name in enumerate(getattr(source.schema, source.rows[key]))}
        for row, name in enumerate(getattr(target.schema, source.rows[key])):
            if name in known:
                state[key][row] = value[known[name]]
