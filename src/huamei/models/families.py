"""Every family of networks by its config, and how a network is stored."""

import json
from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import Field, TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from huamei.audio.files import atomic_path
from huamei.errors import TrainingError, VoiceError
from huamei.models.convolutional import Convolutional, ConvolutionalConfig
from huamei.models.fastspeech2 import FastSpeech2, FastSpeech2Config
from huamei.models.griffin_lim import GriffinLim, GriffinLimConfig
from huamei.models.hifigan import HiFiGAN, HiFiGANConfig
from huamei.models.interface import Config, Network, Schema
from huamei.models.source_filter import SourceFilter, SourceFilterConfig
from huamei.models.tacotron import Tacotron, TacotronConfig
from huamei.models.tacotron2 import Tacotron2, Tacotron2Config
from huamei.models.wavenet import WaveNet, WaveNetConfig
from huamei.models.wavernn import WaveRNN, WaveRNNConfig

AcousticConfig = Annotated[
    ConvolutionalConfig | FastSpeech2Config | TacotronConfig | Tacotron2Config,
    Field(discriminator="family"),
]
VocoderConfig = Annotated[
    SourceFilterConfig | HiFiGANConfig | WaveRNNConfig | WaveNetConfig | GriffinLimConfig,
    Field(discriminator="family"),
]

Donors = dict[str, dict[str, str]]  # Schema field -> new row's name -> old row's name

_NETWORKS: dict[type[Config], Any] = {
    ConvolutionalConfig: Convolutional,
    FastSpeech2Config: FastSpeech2,
    TacotronConfig: Tacotron,
    Tacotron2Config: Tacotron2,
    SourceFilterConfig: SourceFilter,
    HiFiGANConfig: HiFiGAN,
    WaveRNNConfig: WaveRNN,
    WaveNetConfig: WaveNet,
    GriffinLimConfig: GriffinLim,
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
    with atomic_path(path) as temporary:
        temporary.write_bytes(save(state, {"network": json.dumps(description)}))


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
def transplant(source: Network, target: Network, donors: Donors | None = None) -> None:
    """Copy all weights between networks of one size, matching their tables' rows by name.

    A row that only the target has starts from its donor's, or else keeps its value.
    """
    state = target.state_dict()
    weights = {key: torch.zeros_like(state[key]) for key in target.additions if key in state}
    weights |= source.state_dict()
    for key in sorted(state.keys() | weights.keys()):
        table = source.rows.get(key)
        shapes = {key in x and x[key].shape[bool(table) :] for x in (state, weights)}
        if len(shapes) > 1:
            raise TrainingError(f"the config's sizes do not fit the starting weights, at {key}")
        if table is None:
            state[key].copy_(weights[key])
            continue
        known = {name: row for row, name in enumerate(getattr(source.schema, table))}
        for row, name in enumerate(getattr(target.schema, table)):
            donor = name if name in known else (donors or {}).get(table, {}).get(name)
            if donor is not None:
                state[key][row] = weights[key][known[donor]]
