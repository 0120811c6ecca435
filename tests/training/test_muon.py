import pytest
import torch

from huamei.training.config import Optimiser
from huamei.training.learner import Learner
from huamei.training.muon import Muon
from huamei.training.team import Team


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_steps_match_pytorchs_own(dtype):
    torch.manual_seed(0)
    shapes = [(24, 40), (40, 24), (24, 40)]
    ours, theirs = ([torch.nn.Parameter(torch.zeros(s)) for s in shapes] for _ in range(2))
    muon = Muon(ours, peak=0.1, decay=0.5, dtype=dtype)
    reference = torch.optim.Muon(theirs, 0.1, 0.5, adjust_lr_fn="match_rms_adamw")
    for group in muon.param_groups:
        group["lr"] = 0.1
    for _ in range(4):
        for mine, other in zip(ours, theirs, strict=True):
            mine.grad = torch.randn_like(mine)
            other.grad = mine.grad.clone()
        muon.step()
        reference.step()
    for mine, other in zip(ours, theirs, strict=True):
        assert (mine - other).norm() < 0.03 * other.norm()


def test_a_restored_learner_takes_the_same_step():
    def learner():
        layers = torch.nn.Sequential(torch.nn.Linear(32, 48), torch.nn.Linear(48, 2))
        return Learner(layers, Optimiser(muon=True), Team(torch.device("cpu")))

    def learn(one, x):
        one.module(x).square().sum().backward()
        one.step(1)

    torch.manual_seed(0)
    first, second, batches = learner(), learner(), torch.randn(2, 5, 32)
    learn(first, batches[0])
    state = {key: value.clone() for key, value in first.state().items()}
    assert [key for key in state if key.startswith("momentum")] == ["momentum_buffer/0.weight"]
    second.restore(state)
    learn(first, batches[1])
    learn(second, batches[1])
    torch.testing.assert_close(first.state(), second.state(), rtol=0, atol=0)
