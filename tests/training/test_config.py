import pytest

from huamei.errors import TrainingError
from huamei.training.config import read_config

CLEAN = "# 我的设置\nbatch_frames: 900\nacoustic_optimiser:\n  rate: 1e-4\n"


def read(tmp_path, content):
    (tmp_path / "config.yaml").write_bytes(content)
    return read_config(str(tmp_path / "config.yaml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_changes_only_its_keys_however_it_is_saved(tmp_path, encoding):
    config = read(tmp_path, CLEAN.replace("\n", "  \r\n\r\n").encode(encoding))
    assert (config.batch_frames, config.acoustic_optimiser.rate) == (900, 1e-4)
    assert config.acoustic == read_config("default").acoustic


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("batch_size: 8", "batch_size: unknown key"),
        ("vocoder: {family: source-filter, ranks: 3}", "ranks: unknown key"),
        ("vocoder: {family: magic}", "magic"),
        ("crops: -1", "crops: .*greater than 0"),
        ("budget: {}", "minutes or steps"),
        ("- a list", "key: value"),
        ("acoustic:\n  family:\xa0convolutional", r"acoustic: .*plain space.*family:\\xa0"),
        ("", "key: value"),
        ("a: [", "cannot read"),
        ("a: !!python/name:os.getcwd", "cannot read"),
    ],
)
def test_a_bad_config_names_its_fault(tmp_path, content, cause):
    with pytest.raises(TrainingError, match=cause):
        read(tmp_path, content.encode())


def test_the_published_hifigan_is_also_named_v1():
    assert (
        read_config("hifigan-v1") == read_config("hifigan-published") != read_config("hifigan-v2")
    )
