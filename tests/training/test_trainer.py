import pytest
import torch

from huamei.training import batches, casting
from huamei.training.config import HALVES, read_config
from huamei.training.team import Team
from huamei.training.trainer import Trainer

CRITICS = {"acoustic": {"width": 8}, "vocoder": {"width": 4, "period_width": 32}}


def trainer_of(prepared, path, device="cpu", judged=False):
    config = read_config(path)
    torch.manual_seed(0)
    networks = {}
    for half in HALVES:
        settings = getattr(config, half).model_dump() | {
            "critic": CRITICS[half] if judged else None
        }
        network = type(getattr(config, half))(**settings)
        networks[half] = casting.cast_network(network, prepared, None, None)
    examples = batches.examples_of(prepared, "train", networks["acoustic"].schema, config)
    return Trainer(networks, examples, config, [], Team(torch.device(device))), examples


def test_the_vocoder_teaches_the_decoder_only_when_joint(prepared, tiny):
    def first_step(**keys):
        return trainer_of(prepared, tiny(predicted_mels=1, **keys))[0].step(0, 0)

    apart, alone, joint = first_step(), first_step(crops=3), first_step(joint=1)
    assert alone["acoustic/gradient"] == apart["acoustic/gradient"]
    assert joint["acoustic/gradient"] != pytest.approx(apart["acoustic/gradient"], 1e-5)
    assert joint["vocoder/gradient"] == pytest.approx(apart["vocoder/gradient"])


def test_both_critics_learn_to_tell_made_from_real(prepared, tiny):
    trainer, _ = trainer_of(prepared, tiny(), judged=True)
    first, *_, last = (trainer.step(step, 0) for step in range(12))
    for half in HALVES:
        assert last[f"{half}/critic"] < 0.8 * first[f"{half}/critic"]


def test_padding_for_a_gpu_changes_no_loss(prepared, tiny, monkeypatch):
    trainer, examples = trainer_of(prepared, tiny())
    empty = torch.empty  # memory can be pinned only where there is a GPU
    monkeypatch.setattr(torch, "empty", lambda *x, pin_memory, **keys: empty(*x, **keys))
    tight, padded = (batches.collate(examples[:3], for_gpu) for for_gpu in (False, True))
    assert padded.mel.shape[1] > tight.mel.shape[1] and padded.tokens.shape > tight.tokens.shape
    model = trainer.networks["acoustic"].eval()
    torch.testing.assert_close(model(padded, 0).losses, model(tight, 0).losses)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_replayed_steps_learn_as_plain_ones_do(prepared, tiny):
    path = tiny(joint=0.1, acoustic_optimiser={"rate": 1e-3}, vocoder_optimiser={"rate": 1e-3})
    replayed, plain = (trainer_of(prepared, path, "cuda", judged=True)[0] for _ in range(2))
    plain._replay = None
    for step in range(12):
        assert replayed.step(step, 0) == pytest.approx(plain.step(step, 0), 0.02)
    assert replayed._replay._recorded
