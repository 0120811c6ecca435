"""HiFi-GAN's period and scale discriminators. At width 1024 they are the published ones."""

from collections.abc import Callable
from itertools import pairwise
from typing import cast

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm, weight_norm

from huamei.models.critics import Critic, Verdict, judge

SLOPE = 0.1  # of the leaky ReLUs
_PUBLISHED_WIDTH = 1024
_PERIODS = (2, 3, 5, 7, 11)
_PERIOD_CHANNELS, _PERIOD_STRIDES = (32, 128, 512, 1024, 1024), (3, 3, 3, 3, 1)
_SCALE_CHANNELS = (128, 128, 256, 512, 1024, 1024, 1024)
_SCALE_LAYERS = (  # kernel, stride, groups
    (15, 1, 1),
    (41, 2, 4),
    (41, 2, 16),
    (41, 4, 16),
    (41, 4, 16),
    (41, 1, 16),
    (5, 1, 1),
)


class Periods(nn.ModuleList):
    """Five judges, who each hear every nth sample."""

    def __init__(self, width: int) -> None:
        super().__init__(_period_layers(width) for _ in _PERIODS)

    def forward(self, samples: Tensor) -> list[Verdict]:
        verdicts = []
        for period, layers in zip(_PERIODS, self, strict=True):
            folded = functional.pad(samples[:, None], (0, -samples.shape[1] % period), "reflect")
            verdicts.append(judge(cast(nn.ModuleList, layers), folded.unflatten(2, (-1, period))))
        return verdicts


class WaveformCritic(Critic):
    """The period judges, and three that hear the sound at falling rates."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.periods = Periods(width)
        norms = (spectral_norm, weight_norm, weight_norm)
        self.scales = nn.ModuleList(_scale_layers(width, norm) for norm in norms)

    def forward(self, samples: Tensor) -> list[Verdict]:
        x, verdicts = samples[:, None], self.periods(samples)
        for layers in self.scales:
            verdicts.append(judge(cast(nn.ModuleList, layers), x))
            x = functional.avg_pool1d(x, 4, 2, 2)
        return verdicts


def _period_layers(width: int) -> nn.ModuleList:
    sizes = zip(pairwise(_channels(_PERIOD_CHANNELS, width)), _PERIOD_STRIDES, strict=True)
    layers = [nn.Conv2d(*sides, (5, 1), (stride, 1), (2, 0)) for sides, stride in sizes]
    return nn.ModuleList(map(weight_norm, [*layers, nn.Conv2d(width, 1, (3, 1), 1, (1, 0))]))


def _scale_layers(width: int, norm: Callable[[nn.Module], nn.Module]) -> nn.ModuleList:
    sizes = zip(pairwise(_channels(_SCALE_CHANNELS, width)), _SCALE_LAYERS, strict=True)
    grouped = width % _PUBLISHED_WIDTH == 0  # narrow groups are slower than none
    layers = [
        nn.Conv1d(*sides, kernel, stride, kernel // 2, groups=groups if grouped else 1)
        for sides, (kernel, stride, groups) in sizes
    ]
    return nn.ModuleList(map(norm, [*layers, nn.Conv1d(width, 1, 3, 1, 1)]))


def _channels(published: tuple[int, ...], width: int) -> list[int]:
    return [1, *(max(4, count * width // _PUBLISHED_WIDTH) for count in published)]
